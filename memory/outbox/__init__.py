"""What a project's destinations are told, and whose turn it is to tell them.

The ledger is the outbox: a message is made from committed events at the moment it is sent.
"""
