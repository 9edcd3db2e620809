"""The SQLite file: its schema, transactions, and rows."""
