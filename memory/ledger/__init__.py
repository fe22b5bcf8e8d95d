"""The signed chain. `envelope` and `chain` need neither Django nor a database."""
