import pytest

from benchdb._core.provider_errors import is_provider_error

PROVIDERS = [
    "429",
    "Error code: 429 - {'error': {'message': 'Rate limit reached for heron-1'}}",
    "HTTP 503",
    "400 Unable to access model acme/heron-1. Please visit the list of models.",
    "Error: model not found",
    "The model `heron-9` does not exist or you do not have access to it.",
    "API error: 500 Internal Server Error",
    "Request failed with status code 502",
    "Client error '401 Unauthorized' for url 'https://example.test/v1'",
    "503 Server Error: for url: https://example.test",
    '{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}',
    '{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}',
    "openai.RateLimitError: You exceeded your current quota",
    "rate limit",
    "litellm.APIConnectionError: Connection error.",
    "ConnectionRefusedError: [Errno 111] Connection refused",
    "connect ECONNREFUSED 127.0.0.1:11434",
    "TypeError: fetch failed",
    "Request timed out.",
    "Incorrect API key provided: sk-***",
    "API key not valid. Please pass a valid API key.",
    "Your credit balance is too low to access the API",
    "ThrottlingException: Too many requests",
    "insufficient_system_resource",
    "api_error",
]
SYSTEMS = [
    "Wrong answer: expected 'Service Unavailable'",
    "Test failed: expected 200 OK but got 500 Internal Server Error",
    "SQL error: no such table: connection_error",
    "",
    "wrong answer",
    "The model said that the file was not found",
    "timeout",
    "Timed out after 30 seconds",
    "SyntaxError: invalid syntax (line 429)",
    "AssertionError: expected status 200, got status 500",
    "assert 503 == 200",
    'Expected output to contain "rate limit exceeded"',
    "500 of 512 tests failed",
    "503.5 is not 17",
    "the rate limiter lets 11 requests through",
    "Error code: 400 - maximum context length is 8192 tokens",
    "content_filter: PROHIBITED_CONTENT",
    "no matching overloaded function",
    "JSONDecodeError: Expecting value: line 1 column 502",
    "undefined variable: show",
]


def test_a_providers_or_networks_fault_is_known():
    assert [text for text in PROVIDERS if not is_provider_error(text)] == []


def test_the_systems_own_failure_is_not():
    assert [text for text in [*SYSTEMS, None] if is_provider_error(text)] == []


@pytest.mark.parametrize(("last", "expected"), [("Connection reset", True), ("KeyError", False)])
def test_a_long_traceback_is_known_by_its_last_line(last, expected):
    assert is_provider_error("Traceback\n" + "  File app.py, line 500\n" * 5000 + last) is expected
