"""The demonstration: the whole service, replaying a real dry spell."""
