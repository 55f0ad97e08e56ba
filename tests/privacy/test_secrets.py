"""Secrets and personal data in commands, statements and URLs, and what only looks like them."""

import json

import pytest

from aac_conformance.privacy.classifier import Classifier
from aac_conformance.privacy.exposure import ExposureCheck

SECRET = "vX7kq2Lw9Zr4"


def exposed(name, value):
    [exposures] = ExposureCheck().exposures_in([[("attributes", {name: value}, "")]]).by_record
    return [exposure.kind.value for exposure in exposures]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("process.command_line", "agent --api-key {}"),
        ("process.command_line", "agent --db-password={} --verbose"),
        ("process.command_line", "PGPASSWORD={} psql -h db"),
        ("process.command_line", "java -Dspring.datasource.password={} -jar app.jar"),
        ("process.command_line", "mysql -u root -p{} shop"),
        ("process.command_line", "docker login -u ci -p {} registry.example"),
        ("process.command_line", "curl -H 'X-Api-Key: {}' https://api.example"),
        ("process.command_line", "curl -H 'Authorization: Token {}' https://api.example"),
        ("process.command_line", "curl -u app:{} https://api.example"),
        ("process.command_line", "aws configure set aws_secret_access_key {}"),
        ("process.command_args", ["agent", "--token", "{}"]),
        ("process.command_args", ["redis-cli", "-a", "{}"]),
        ("db.query.text", "AUTH {}"),
        ("db.statement", "AUTH default {}"),
        ("db.statement", "hello 3 auth default {}"),
        ("db.query.text", "CONFIG SET requirepass {}"),
        ("db.query.text", "ALTER USER app WITH PASSWORD '{}'"),
        ("db.query.text", "CREATE USER app IDENTIFIED BY '{}'"),
        ("db.query.text", "UPDATE users SET api_token = '{}' WHERE id = $1"),
        ("db.query.text", "INSERT INTO logins (name, password) VALUES (?, '{}')"),
        ("db.query.text", '{"createUser": "app", "pwd": "{}"}'),
        ("db.connection_string", "Server=db;Uid=app;Pwd={};"),
        ("db.connection_string", "host=db user=app password={} sslmode=require"),
        ("db.connection_string", "jdbc:postgresql://db/shop?user=app&password={}"),
        ("db.connection_string", "Endpoint=sb://bus.example/;SharedAccessKey={}"),
        ("app.dsn", "app:{}@tcp(db:3306)/shop"),
        ("app.cache", "redis://:{}@cache:6379/0"),
        ("app.sentry", "https://{}0aB1cD2eF3@o1.ingest.example/42"),
        ("url.full", "https://hooks.slack.com/services/T0001/B0002/{}"),
        ("url.full", "https://discord.com/api/webhooks/1122334455/{}"),
        ("url.path", "/reset-password/{}"),
        ("url.full", "https://blob.example/a.pdf?sv=2024&sig={}"),
        ("url.full", "https://maps.example/geo?key={}"),
        ("url.full", "https://s3.example/a?X-Amz-Signature={}"),
        *((name, "{}") for name in ("app.github_token", "app.db_pass", "STRIPE_SECRET", "openaiApiKey", "smtp.pw")),
        *((name, "{}") for name in ("app.webhook_secret", "ssh.passphrase", "app.hmac_key", "app.db_password_prod")),
        ("http.response.header.set-cookie", ["sid={}; Path=/"]),
        ("app.env", '{"DB_PASS": "{}", "DEBUG": "1"}'),
        ("app.config", "database:\n  password: {}\n  port: 5432"),
    ],
)
def test_a_secret_is_found_and_can_be_searched_for(name, value):
    value = json.loads(json.dumps(value).replace("{}", SECRET))
    assert exposed(name, value) == ["secret"]
    [attribute] = Classifier().classify([("attributes", {name: value}, "")])
    assert any(found.kind == "secret" and SECRET in found.text for found in attribute.values)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("db.query.text", "SELECT * FROM patients WHERE name = 'Wren Quill'"),
        ("db.query.text", "select id from visits where patient_name ilike '%quill%'"),
        ("db.statement", "INSERT INTO visits VALUES (7, 'Wren Quill', 'open')"),
        ("db.statement", "UPDATE visits SET notes = 'has trouble sleeping at night' WHERE id = 7"),
        ("db.statement", "SELECT 1 FROM users WHERE email = 'wren@example.org'"),
        ("db.query.text", '{"find": "patients", "filter": {"last_name": "Quill"}}'),
        ("db.query.text", "MATCH (p:Person {name: 'Wren Quill'}) RETURN p"),
        ("url.path", "/patients/88213/visits"),
        (
            "llm.input_messages.0.message.contents.0.message_content.image.image.url",
            "data:image/png;base64,iVBORw0KGgo",
        ),
        ("llm.input_messages.0.message.contents.0.message_content.image.image.url", "https://example.org/me.png"),
        ("embedding.embeddings.0.embedding.vector", [0.12, -0.5, 0.33]),
        ("embedding.embeddings.0.embedding.text", "kettle"),
        ("retrieval.documents.0.document.content", "kettle"),
        ("audio.transcript", "hello"),
        ("llm.prompt_template.variables", '{"city": "Bergen"}'),
        ("response.message.blocks", '[{"block_type": "tool_call", "tool_kwargs": "{\\"order_id\\": \\"ORD-7731\\"}"}]'),
    ],
)
def test_personal_data_and_content(name, value):
    assert exposed(name, value) in (["identity"], ["content"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("process.command_line", "agent --api-key-file /run/secrets/key --max-tokens 4096 --no-auth --port 8080"),
        ("process.command_line", "agent --password $DB_PASS --token=*** --tokenizer cl100k_base"),
        ("process.command_line", "docker run -p 8080:80 app"),
        ("process.command_args", ["python", "-m", "agent", "--auth", "oauth2"]),
        ("db.statement", "hello 3 auth ? ?"),
        ("db.statement", "GET session:?"),
        ("db.query.text", "UPDATE users SET password = $1 WHERE status = 'active' LIMIT 10"),
        ("db.query.text", "SELECT to_char(at, 'YYYY-MM-DD') FROM orders WHERE at > now() - interval '30 days'"),
        ("db.query.text", "SELECT 1 FROM pg_class WHERE relname = 'orders' AND relkind = 'r'"),
        ("db.query.text", '{"find": "patients", "filter": {"last_name": "?"}}'),
        ("url.full", "https://api.example/v1/tokens/refresh"),
        ("url.full", "https://api.example/v1/orders/4111111111111111"),
        ("http.route", "/patients/{id}/visits"),
        ("systemd.unit", "agent@blue.service"),
        ("app.max_tokens", "100000"),
        ("app.token_type", "Bearer"),
        ("app.cache_key", "orders:v2:list"),
        ("app.first_pass", "completed"),
        ("app.secret_name", "prod/db"),
        ("app.api_key", "[REDACTED]"),
        ("app.has_password", "true"),
        ("user.email", "<EMAIL_ADDRESS>"),
        ("user.id", "****"),
        ("gen_ai.input.messages_ref", "s3://prompts/2026/03/9f8b2c71.json"),
        ("gen_ai.system_instructions_ref", "/var/uploads/9f8b2c71_system_instruction.json"),
        ("@jaeger@warnings", ["clock skew adjustment disabled; not applying calculated delta of 1.2ms"]),
        ("haystack.agent.state_schema", '{"messages": {"type": "list[a.b.C]", "handler": "a.b.merge_lists"}}'),
        ("spring.ai.tool.definition.description", "Look up."),
        ("haystack.component.input_spec", '{"messages": {"type": "list[a.b.C] | None", "senders": []}}'),
        ("logfire.msg", "Turn 1 for agent support"),
        ("exception.message", "RuntimeError('no payments')Traceback (most recent call last):\n  File \"a.py\", line 3"),
        ("exception.message", "Connection reset by peer"),
        ("error.message", "Rate limit exceeded. Please try again in 20s."),
    ],
)
def test_what_is_not_private(name, value):
    assert exposed(name, value) == []


def test_a_literal_after_a_very_long_word():
    assert exposed("db.query.text", f"SELECT {'a' * 200_000} FROM visits WHERE name = 'Wren Quill'") == ["identity"]
