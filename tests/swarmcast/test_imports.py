import subprocess
import sys

SERVER = {"app", "models", "worker", "examples", "migrations", "fastapi", "sqlalchemy", "celery", "numpy", "pandas"}


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*{{name.partition('.')[0] for name in sys.modules}})"
    output = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True).stdout
    return set(output.splitlines()[-1].split())


def test_help_loads_only_click():
    code = "from swarmcast.cli import main\nfor name in main.commands: main([name, '--help'], standalone_mode=False)"
    loaded = loaded_by(code)
    assert "click" in loaded
    assert not loaded & {*SERVER, "httpx", "rich", "pydantic"}


def test_the_client_and_its_commands_load_none_of_the_server(service):
    code = f"from swarmcast.cli import main\nmain(['examples', '--url', '{service.url}'], standalone_mode=False)"
    loaded = loaded_by(f"from swarmcast import *\nimport swarmcast.demo.tour, swarmcast.terminal.comparisons\n{code}")
    assert "httpx" in loaded
    assert not loaded & SERVER
