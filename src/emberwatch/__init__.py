"""Fire danger ratings, forecasts, warnings and fire size predictions from a forest's own data."""

from emberwatch import lazy

_HOMES = {
    "EmberwatchError": "errors",
    "InputError": "errors",
    "Site": "site",
    "Station": "site",
    "load_site": "site",
    "read_station": "readers",
    "read_stations": "readers",
    "clean": "readers.cleaning",
    "rate": "rating.rate",
    "index_table": "rating.indices",
    "train_rating": "rating.training",
    "train_size": "size.training",
    "evaluate_size": "size.evaluation",
    "forecast": "rating.forecast.records",
    "train_forecast": "rating.forecast.training",
    "evaluate_rating": "rating.evaluation",
    "evaluate_forecast": "rating.evaluation",
    "verify": "rating.verify",
    "load_model": "models",
    "serve": "service.app",
    "import_files": "store.files",
    "export_table": "store.copies",
    "back_up": "store.copies",
    "create_token": "store.tokens",
    "list_tokens": "store.tokens",
    "revoke_token": "store.tokens",
    "use_model": "store.models",
    "model_history": "store.models",
    "roll_back_model": "store.models",
}
__all__ = list(_HOMES)
__getattr__ = lazy.getter(__name__, _HOMES)
