from tests.service.fixtures import database_url, postgres, serve

__all__ = ["database_url", "postgres", "serve"]
