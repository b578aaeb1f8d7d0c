"""Each form of address, against the real server."""

import shutil

import pytest
from pydantic import ValidationError
from sqlalchemy import text

from app.broker import Broker
from app.db.sessions import Database
from app.settings import Settings
from tests.support.jobs import predict, train, upload
from tests.support.servers import PgBouncer, TlsRedis, free_port, pgbouncer_program


def ask(url, query):
    database = Database(Settings(database_url=url).database)
    with database.read() as session:
        answer = session.scalar(text(query))
    database.close()
    return answer


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg"])
def test_every_usual_spelling_of_postgresql_works(postgres, scheme):
    url = postgres.url("postgres?application_name=night%20run").replace("postgresql", scheme)
    assert ask(url, "SHOW application_name") == "night run"


def test_of_several_hosts_the_one_that_answers_is_used(postgres):
    url = postgres.url("postgres").replace("@", f"@127.0.0.1:{free_port()},")
    assert ask(url, "SELECT inet_server_port()") == postgres.port


@pytest.mark.skipif(pgbouncer_program() is None, reason="PgBouncer is not installed")
def test_jobs_run_through_pgbouncer_and_leave_nothing_on_its_connections(distributed):
    pooler = distributed.enter_context(PgBouncer(distributed.postgres))
    url = pooler.url(distributed.storage["database_url"].rpartition("/")[2])
    service = distributed.serve(database_url=url)
    upload(service)
    assert len({str(predict(service, train(service, name="cars"))) for _ in range(8)}) == 1
    assert "prepared statement" not in service.log
    assert ask(url, "SHOW idle_in_transaction_session_timeout") == "0"


def test_redis_options_reach_the_workers(distributed):
    options = "socket_timeout=5&socket_connect_timeout=2.5&health_check_interval=10&retry_on_timeout=true&db=3"
    service = distributed.serve(broker_url=f"{distributed.redis.url}?{options}")
    upload(service)
    train(service)
    assert not service.events("worker exited; starting another")


@pytest.fixture(scope="module")
def tls_redis():
    if not (shutil.which("redis-server") and shutil.which("openssl")):
        pytest.skip("Redis and OpenSSL are not both installed")
    with TlsRedis() as server:
        yield server


@pytest.mark.parametrize(
    ("host", "query", "accepted"),
    [
        ("localhost", "", False),
        ("localhost", "?socket_timeout=5", False),
        ("localhost", "?ssl_ca_certs={certificate}", True),
        ("localhost", "?ssl_ca_certs={certificate}&ssl_cert_reqs=CERT_REQUIRED", True),
        ("127.0.0.1", "?ssl_ca_certs={certificate}", False),  # the certificate names another host
        ("localhost", "?ssl_cert_reqs=none", True),
    ],
)
def test_a_redis_certificate_is_checked_unless_the_url_says_not_to(tls_redis, host, query, accepted):
    broker = Broker(f"rediss://{host}:{tls_redis.tls_port}/0{query.format(certificate=tls_redis.certificate)}")
    assert broker.is_reachable() == accepted
    broker.close()


@pytest.mark.parametrize(
    ("setting", "url", "complaint"),
    [
        ("database_url", "postgresql://me:hunter2/x@db/name", "%2F"),
        ("database_url", "postgresql://me:x@hunter2@db/name", "%40"),
        ("database_url", "postgresql://me:hunter2@db/name?sslmood=require", "unknown option"),
        ("broker_url", "redis://:hunter2@redis/0?socket_timeuot=5", "it takes socket_timeout"),
        ("broker_url", "redis://:hunter2@redis/0?socket_timeout=soon", "wrong socket_timeout"),
        ("broker_url", "redis://:hunter2@redis/0?ssl_cert_reqs=required", "need rediss://"),
        ("broker_url", "rediss://:hunter2@redis/0?ssl_cert_reqs=requierd", "wrong ssl_cert_reqs"),
    ],
)
def test_a_faulty_url_is_refused_at_the_start_without_its_password(setting, url, complaint):
    with pytest.raises(ValidationError, match=complaint) as refusal:
        Settings(**{setting: url})
    assert "hunter2" not in str(refusal.value)
