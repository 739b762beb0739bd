"""Sorting pages into kinds by their structure, and naming each kind."""
