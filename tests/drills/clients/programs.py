"""The real Claude Code, Codex and Gemini CLI, each in an empty home and told of one model only."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import platformdirs

from tests.support.server import CORRIGENDA

PACKAGES = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
]
KEY = "a-dummy-key"


def install():
    """Their `node_modules`. They take 800 MB, so they are kept from one run to the next."""
    folder = platformdirs.user_cache_path("corrigenda-drills") / "clients"
    done = folder / "installed.json"
    if not done.exists() or json.loads(done.read_text()) != PACKAGES:
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder]
        subprocess.run(["npm", "install", *options, *PACKAGES], check=True)
        done.write_text(json.dumps(PACKAGES))
    return folder / "node_modules"


class Client:
    context_file: str

    def __init__(self, modules, home, folder, model):
        self.modules, self.home, self.folder, self.model = modules, home, folder, model
        home.mkdir()
        tools = [CORRIGENDA, shutil.which("node"), shutil.which("git"), shutil.which("sh")]
        # Nothing is inherited.
        self.environment = {
            "HOME": str(home),
            "PATH": os.pathsep.join(str(Path(tool).parent) for tool in tools),
            "LANG": "C.UTF-8",
            "HTTP_PROXY": model.url,
            "HTTPS_PROXY": model.url,
            "NO_PROXY": "127.0.0.1",
            "CORRIGENDA_HOOK_TIMEOUT": "50",
        }
        self.environment |= self.set_up()

    def run(self, *command, input=""):
        ran = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            input=input,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr

    def prompt(self, words, *calls, again=False):
        """What the model was sent: for the prompt, and then after each of its `calls`."""
        self.model.script, self.model.sent = list(calls), []
        self.run(*self.command(again), words)
        return self.model.sent

    def write(self, path, text):
        (self.home / path).parent.mkdir()
        (self.home / path).write_text(text)


class Claude(Client):
    context_file = "CLAUDE.md"

    def set_up(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def command(self, again):
        program = min(
            self.modules.glob("@anthropic-ai/claude-code-*/claude"), key=lambda p: len(str(p))
        )
        return [program, "--permission-mode=acceptEdits", *["--continue"] * again, "--print"]

    def read(self, path):
        return "Read", {"file_path": str(self.folder / path)}

    def edit(self, path, old, new):
        return "Edit", {"file_path": str(self.folder / path), "old_string": old, "new_string": new}


class Codex(Client):
    context_file = "AGENTS.md"

    def set_up(self):
        settings = f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            # Its sandbox needs namespaces, which a container may lack.
            sandbox_mode = "danger-full-access"
            allow_login_shell = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{ plugins = false, apps = false, shell_snapshot = false }}
            projects."{self.folder}".trust_level = "trusted"

            [model_providers.scripted]
            name = "scripted"
            base_url = "{self.model.url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
        """
        self.write(".codex/config.toml", settings)
        return {"SCRIPTED_KEY": KEY}

    def command(self, again):
        # A person trusts hooks in its terminal interface. This is its way for a script.
        resume = ["resume", "--last"] * again
        return [self.modules / ".bin/codex", "exec", *resume, "--dangerously-bypass-hook-trust"]

    def read(self, path):
        return "exec_command", {"cmd": f"sed -n '1,200p' {path}"}

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return "exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"}


class Gemini(Client):
    context_file = "GEMINI.md"

    def set_up(self):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "tools": {"useRipgrep": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.write(".gemini/settings.json", json.dumps(settings))
        trusted = json.dumps({str(self.folder): "TRUST_FOLDER"})
        (self.home / ".gemini/trustedFolders.json").write_text(trusted)
        return {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY}

    def command(self, again):
        options = ["--model=scripted", "--approval-mode=auto_edit", *["--resume=latest"] * again]
        return [self.modules / ".bin/gemini", *options, "--prompt"]

    def read(self, path):
        return "read_file", {"file_path": path}

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return "replace", {"file_path": path, **change}


CLIENTS = {"claude": Claude, "codex": Codex, "gemini": Gemini}
