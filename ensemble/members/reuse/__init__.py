"""The member that remembers labelled documents."""
