"""Displayed text as typed values: numbers, prices and dates."""
