"""The database: raw readings, ratings as issued and as revised, and what the service needs to carry on."""
