"""Tables with a `statement` column: CSV, TSV, XLSX and JSON Lines."""
