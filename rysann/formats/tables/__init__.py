"""CSV, TSV and workbooks as rows of cells."""
