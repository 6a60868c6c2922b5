"""Warnings in the running service: raised with the ratings, delivered from the outbox, shown in the API."""
