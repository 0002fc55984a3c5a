"""Runs a workflow's jobs on this machine, by GitHub's documented rules for what they use.

Shell steps run for real. Actions and gh are stand-ins, and repositories are local folders.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.publish.stand_ins import Commands
from tests.support import git

# Neither main nor master, so that nothing can assume its name.
DEFAULT_BRANCH = "trunk"
_TOOLS = ("bash", "bwrap", "cat", "cp", "git", "head", "jq", "mkdir", "rm")
_TOKEN = re.compile(r"'[^']*'|&&|\|\||[!=]=|[!(),]|[\w.-]+")
_OPERATORS = {"&&": "and", "||": "or", "!": "not"}
_FUNCTIONS = {
    "cancelled": lambda: False,
    "startsWith": lambda text, start: text.lower().startswith(start.lower()),
}


def evaluate(expression, context):
    def translated(token):
        if not token[0].isalpha() or token in _FUNCTIONS:
            return _OPERATORS.get(token, token)
        value = context
        for name in token.split("."):
            value = value.get(name, "") if isinstance(value, dict) else ""
        return repr(value)

    return eval(" ".join(map(translated, _TOKEN.findall(expression))), dict(_FUNCTIONS))


def expand(value, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(evaluate(found[1], context)), str(value))


def is_due(item, context, *, all_well):
    """Without a status function, a condition also needs all before it to have succeeded."""
    condition = item.get("if", "'always'").removeprefix("${{").removesuffix("}}")
    return (all_well or "cancelled()" in condition) and evaluate(condition, context)


def _sha(event):
    merge = event.get("pull_request", {}).get("merge_commit_sha")
    return merge or event.get("merge_group", {}).get("head_sha") or event.get("after", "f" * 40)


def token(repository, login, permissions):
    return json.dumps({"repository": repository, "login": login, "permissions": permissions})


@dataclass
class WorkflowRun:
    jobs: dict = field(default_factory=dict)
    steps: list = field(default_factory=list)
    log: str = ""
    summary: str = ""

    @property
    def results(self):
        return {name: job["result"] for name, job in self.jobs.items()}


class GitHub:
    def __init__(self, folder):
        self.folder = folder
        self.commands = Commands(folder / "bin", real=[t for t in _TOOLS if shutil.which(t)])
        self.commands.record("sudo")
        self.commands.record("python")
        self.commands.record("sleep")
        gh = Path(__file__).with_name("gh_stand_in.py").read_text()
        self.commands.add("gh", f"#!{sys.executable} -IS\n{gh}")
        self.commands.add("benchdb", f'#!/bin/sh\nexec "{sys.executable}" -m benchdb "$@"\n')
        self.repositories = {}
        self.state = {"pulls": {}, "merged": [], "default_branch": DEFAULT_BRANCH, "people": {}}
        self.state |= {name: [] for name in ("comments", "reactions", "statuses", "dispatches")}
        self._run_id = 0

    def run(self, workflow, repository, event_name, event, *, only=None, **contexts):
        """Runs the jobs in the file's order, or only the named ones."""
        self._run_id += 1
        event = {**event, "repository": {"default_branch": DEFAULT_BRANCH}}
        github = {"repository": repository, "event_name": event_name, "event": event}
        github |= {"sha": _sha(event), "run_id": self._run_id, "run_attempt": 1}
        github["ref_name"] = event.get("ref", DEFAULT_BRANCH).removeprefix("refs/heads/")
        github["server_url"] = "https://github.example.invalid"
        state_file = self.folder / "github.json"
        state_file.write_text(json.dumps(self.state))
        run = WorkflowRun(jobs=contexts.pop("needs", {}))
        for name, job in yaml.safe_load(workflow)["jobs"].items():
            if only and name not in only:
                continue
            needs = job.get("needs", [])
            needs = {n: run.jobs[n] for n in ([needs] if isinstance(needs, str) else needs)}
            own_token = token(repository, "github-actions[bot]", job.get("permissions", {}))
            context = {**contexts, "github": {**github, "token": own_token}, "needs": needs}
            if is_due(job, context, all_well=all(n["result"] == "success" for n in needs.values())):
                run.jobs[name] = self._job(job, context, run)
            else:
                run.jobs[name] = {"result": "skipped"}
        self.state = json.loads(state_file.read_text())
        return run

    def _job(self, job, context, run):
        machine = Path(tempfile.mkdtemp(dir=self.folder))
        for name in ("workspace", "temp"):
            (machine / name).mkdir()
        context |= {"runner": {"temp": str(machine / "temp")}, "steps": {}}
        context["job"] = {"status": "success"}
        for step in job["steps"]:
            if not is_due(step, context, all_well=context["job"]["status"] == "success"):
                continue
            if "uses" in step:
                inputs = {name: expand(v, context) for name, v in step.get("with", {}).items()}
                self._action(step["uses"].split("@")[0], inputs, context, machine / "workspace")
                continue
            variables = job.get("env", {}) | step.get("env", {})
            outcome = self._shell(step["run"], variables, context, machine, run)
            run.steps.append(step["name"])
            context["steps"][step.get("id")] = outcome
            if outcome["outcome"] == "failure":
                context["job"]["status"] = "failure"
        outputs = {name: expand(v, context) for name, v in job.get("outputs", {}).items()}
        return {"result": context["job"]["status"], "outputs": outputs}

    def _shell(self, script, variables, context, machine, run):
        output, summary = machine / "output", machine / "summary"
        output.write_text("")
        summary.write_text("")
        env = {
            "PATH": str(self.commands.folder),
            "HOME": str(machine),
            "LANG": "C.UTF-8",
            "OPENBLAS_NUM_THREADS": "1",
            "GITHUB_STAND_IN": str(self.folder / "github.json"),
            "GITHUB_EVENT_NAME": context["github"]["event_name"],
            "GITHUB_REPOSITORY": context["github"]["repository"],
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(summary),
            "GITHUB_WORKSPACE": str(machine / "workspace"),
            "RUNNER_TEMP": str(machine / "temp"),
        } | {name: expand(value, context) for name, value in variables.items()}
        finished = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(script, context)],
            cwd=machine / "workspace",
            env=env,
            input="",
            capture_output=True,
            text=True,
        )
        run.log += finished.stdout + finished.stderr
        run.summary += summary.read_text()
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        return {"outcome": "failure" if finished.returncode else "success", "outputs": outputs}

    def artifact(self, run_id, name):
        return self.folder / "artifacts" / str(run_id) / name

    def _action(self, action, inputs, context, workspace):
        path = workspace / inputs.get("path", "")
        artifact = self.artifact(context["github"]["run_id"], inputs.get("name", ""))
        if action == "actions/checkout":
            origin = self.repositories[inputs.get("repository", context["github"]["repository"])]
            branches = [] if inputs.get("fetch-depth") == "0" else ["--single-branch"]
            git(
                workspace, "clone", "--quiet", f"--branch={DEFAULT_BRANCH}", *branches, origin, path
            )
            if "ref" in inputs:
                git(path, "checkout", "--quiet", inputs["ref"])
        elif action == "actions/upload-artifact":
            shutil.copytree(path, artifact)
        elif action == "actions/download-artifact":
            shutil.copytree(artifact, path, dirs_exist_ok=True)
        else:
            assert action == "actions/setup-python"
