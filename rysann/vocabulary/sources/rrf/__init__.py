"""What comes in Rich Release Format: UMLS, MedGen and RxNorm."""
