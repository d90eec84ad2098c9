"""One call to an OpenAI-compatible server. Imported only where one is about to be made."""

import asyncio
import ssl
from contextlib import suppress
from dataclasses import dataclass, field

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from incidents.extract.llm.prompt import BadReply, Prompt, tokens_for_reply

_SECONDS_TO_CONNECT = 5
_MOST_REPLY_BYTES = 1024**2
# These fault one request. Any other status would meet the next request too.
_ABOUT_THE_REQUEST = (400, 413, 422)
# By this header the SDK reminds itself to hand the reply over unread.
_SDK_NOTE = "X-Stainless-Raw-Response"


class ServerFailure(Exception):
    """The message never quotes the server, whose errors may repeat the key or the text."""

    def __init__(self, reason: str, wait: int = 0) -> None:
        super().__init__(reason)
        self.wait = wait


@dataclass(frozen=True)
class Server:
    base_url: str
    model: str
    key: str = field(repr=False)
    context: int
    seconds: float


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


def ask(server: Server, prompt: Prompt) -> dict[str, list[int]]:
    """The sentences that it chose, by kind. Raises `ServerFailure` or `BadReply`."""
    try:
        # The SDK's own timeout is for each read, which a trickle of bytes would never meet.
        body = asyncio.run(asyncio.wait_for(_exchange(server, prompt), server.seconds))
        choice = _Completion.model_validate_json(body).choices[0]
    except TimeoutError:
        raise ServerFailure(f"The server gave no answer in {server.seconds:g} seconds.") from None
    except openai.APIStatusError as error:
        raise _failure_for(error.response) from None
    except (openai.APIError, httpx2.HTTPError):
        raise ServerFailure("The server could not be reached, or hung up.") from None
    except ValidationError:
        raise ServerFailure("The server's reply was not a chat completion.") from None
    if choice.finish_reason not in ("stop", None):
        raise BadReply("The reply was cut off.")
    return prompt.chosen_in(choice.message.content or "")


def _failure_for(response: httpx2.Response) -> Exception:
    if response.status_code in _ABOUT_THE_REQUEST:
        return BadReply(f"The server refused the request with status {response.status_code}.")
    wait = 0
    with suppress(ValueError):
        wait = int(response.headers.get("Retry-After", ""))
    return ServerFailure(f"The server answered with status {response.status_code}.", wait)


async def _exchange(server: Server, prompt: Prompt) -> bytes:
    async with _client(server) as client:
        try:
            return await _complete(client, server, prompt, temperature=0)
        except openai.BadRequestError as error:
            if error.param != "temperature":  # Some reasoning models take none.
                raise
        return await _complete(client, server, prompt, temperature=openai.omit)


async def _complete(
    client: openai.AsyncOpenAI, server: Server, prompt: Prompt, temperature: float | openai.Omit
) -> bytes:
    request = client.chat.completions.with_streaming_response.create(
        model=server.model,
        messages=[
            {"role": "system", "content": prompt.instructions},
            {"role": "user", "content": prompt.record},
        ],
        response_format={
            "type": "json_schema",
            "json_schema": {"name": "chosen_sentences", "strict": True, "schema": prompt.schema},
        },
        max_completion_tokens=tokens_for_reply(server.context),
        temperature=temperature,
    )
    body = b""
    async with request as response:
        async for chunk in response.iter_bytes():
            body += chunk
            if len(body) > _MOST_REPLY_BYTES:
                raise BadReply("The reply was far too long.")
    return body


def _client(server: Server) -> openai.AsyncOpenAI:
    """It talks to the base URL alone: no proxy, no redirect, and nothing from OPENAI_*."""

    async def replace_headers(request: httpx2.Request) -> None:
        # The SDK adds any header that the environment names, Host and Authorization included.
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "Precedent",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                _SDK_NOTE: request.headers[_SDK_NOTE],
                **({"Authorization": f"Bearer {server.key}"} if server.key else {}),
            }
        )

    return openai.AsyncOpenAI(
        base_url=server.base_url,
        api_key="set with the other headers",
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=_SECONDS_TO_CONNECT),
        http_client=httpx2.AsyncClient(
            trust_env=False,
            follow_redirects=False,
            verify=ssl.create_default_context(),
            event_hooks={"request": [replace_headers]},
        ),
    )
