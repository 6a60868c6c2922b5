"""What Alembic runs: the migrations, on the connection that it was given."""

from alembic import context

if hasattr(context, "config"):  # Absent when this file is merely imported, as by a test collector.
    context.configure(connection=context.config.attributes["connection"])
    context.run_migrations()
