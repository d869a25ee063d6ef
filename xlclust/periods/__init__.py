"""Calendars, the spellings of periods, and the reading of a row or column of them."""
