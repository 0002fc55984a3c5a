"""Stands in for gh: the few REST calls that the workflows make, answered from a JSON file."""

import argparse
import json
import os
import re
import sys

PAGE_SIZE = 30

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("words", nargs="+")
parser.add_argument("--method", default="GET")
parser.add_argument("-f", action="append", default=[])
parser.add_argument("-H")
parser.add_argument("--input")
parser.add_argument("--repo")
parser.add_argument("--ref")
parser.add_argument("--paginate", action="store_true")
parser.add_argument("--silent", action="store_true")
call = parser.parse_intermixed_args()

with open(os.environ["GITHUB_STAND_IN"]) as file:
    github = json.load(file)
token = json.loads(os.environ.get("GH_TOKEN") or sys.exit("gh: set GH_TOKEN"))
fields = dict(field.split("=", 1) for field in call.f)
if call.input:
    with open(call.input) as file:
        fields = json.load(file)


def need(repository, scope, level="write"):
    if repository != token["repository"] or token["permissions"].get(scope) not in (level, "write"):
        sys.exit("gh: Resource not accessible (HTTP 403)")


def comment_body():
    return fields["body"] if len(fields["body"]) <= 65536 else sys.exit("gh: too long (HTTP 422)")


def answer(repository, request):
    comments = github["comments"]
    if match := re.fullmatch(r"GET pulls/(\d+)", request):
        need(repository, "pull-requests", "read")
        return [github["pulls"][match[1]]]
    if match := re.fullmatch(r"GET git/ref/(.+)", request):
        need(repository, "contents", "read")
        return [{"object": {"sha": github["refs"][f"refs/{match[1]}"]}}]
    if request == "GET ":
        return [{"default_branch": github["default_branch"]}]
    match = re.fullmatch(r"GET collaborators/(.+)/permission", request)
    if match and match[1] in github["people"]:
        return [{"permission": github["people"][match[1]]}]
    if match := re.fullmatch(rf"GET compare/{github['default_branch']}\.\.\.(\w+)", request):
        need(repository, "contents", "read")
        return [{"status": "behind" if match[1] in github["merged"] else "diverged"}]
    if match := re.fullmatch(r"POST issues/comments/(\d+)/reactions", request):
        need(repository, "issues")
        github["reactions"].append([int(match[1]), fields["content"]])
    elif match := re.fullmatch(r"POST statuses/(\w{40})", request):
        need(repository, "statuses")
        assert fields["state"] in ("error", "failure", "pending", "success")
        assert len(fields["description"]) <= 140
        github["statuses"].append({"commit": match[1], **fields})
    elif re.fullmatch(r"GET issues/\d+/comments", request):
        need(repository, "pull-requests", "read")
        pages = [comments[n : n + PAGE_SIZE] for n in range(0, len(comments) or 1, PAGE_SIZE)]
        return pages if call.paginate else pages[:1]
    elif re.fullmatch(r"POST issues/\d+/comments", request):
        need(repository, "pull-requests")
        author = {"login": token["login"]}
        comments.append({"id": len(comments), "user": author, "body": comment_body()})
    elif match := re.fullmatch(r"PATCH issues/comments/(\d+)", request):
        need(repository, "pull-requests")
        comments[int(match[1])]["body"] = comment_body()
    else:
        sys.exit(f"gh: {request}: Not Found (HTTP 404)")
    return [{}]


if call.words[:2] == ["workflow", "run"]:
    need(call.repo, "actions")
    assert call.ref == github["default_branch"]
    github["dispatches"].append({"workflow": call.words[2], "inputs": fields})
elif call.words == ["api", "user"]:
    print(json.dumps({"login": token["login"]}))
else:
    _, owner, name, *path = call.words[1].split("/")
    for page in answer(f"{owner}/{name}", f"{call.method} {'/'.join(path)}"):
        print("" if call.silent else json.dumps(page), end="")

with open(os.environ["GITHUB_STAND_IN"], "w") as file:
    json.dump(github, file)
