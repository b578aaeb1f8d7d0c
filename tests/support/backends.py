"""One deployment's storage, and the processes started on it."""

from contextlib import ExitStack
from functools import cached_property

from app.db.migrating import migrate
from app.db.sessions import Database
from app.settings import Settings
from tests.support.processes import SWARMCAST, Command, Service, environment


class Backend(ExitStack):
    """An empty SQLite store in `folder`; or, given the two servers, a new PostgreSQL database and Redis.

    Whatever is started through it is killed when it closes.
    """

    def __init__(self, folder, *, postgres=None, redis=None):
        super().__init__()
        self.name = "postgres" if postgres else "sqlite"
        self.folder = folder
        self.postgres = postgres
        self.redis = redis
        self.commands = []
        self.storage = {"data_dir": folder / "data"}
        if postgres:
            self.storage |= {"database_url": postgres.create_database(), "broker_url": redis.url}

    def settings(self, **settings):
        """For an app in the test's own process. The database is migrated."""
        made = Settings(**self.storage | settings)
        migrate(made.database)
        return made

    @cached_property
    def database(self):
        database = Database(self.settings().database)
        self.callback(database.close)
        return database

    def serve(self, *, workers=1, wait=True, **settings):
        """Start `swarmcast serve` on a free port. With `api_keys`, its `.http` sends the first key."""
        key = settings.get("api_keys", "").partition(",")[0].partition(":")[0]
        service = self._start(Service, "serve", {"port": 0, "workers": workers} | settings, key=key)
        if wait:
            service.wait_for_workers(workers)
        return service

    def work(self, *, workers=1, **settings):
        """Start `swarmcast worker`."""
        return self._start(Command, "worker", {"workers": workers} | settings)

    def _start(self, kind, command, settings, **options):
        env = environment(**self.storage | {"log_format": "json"} | settings)
        self.commands.append(self.enter_context(kind([SWARMCAST, command], env=env, cwd=self.folder, **options)))
        return self.commands[-1]
