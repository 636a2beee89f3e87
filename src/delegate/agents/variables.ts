// The environment variables that each agent reads. A key is always listed with every variable that says where it goes:
// passed alone, a gateway's key would be sent to the maker's own host.

const words = (names: string) => names.trim().split(/\s+/);
const prefixed = (prefix: string, names: string) => words(names).map((name) => prefix + name);

/** What every agent gets besides Codex's own short list, such as HOME and PATH. */
export const SHARED_ENV_VARS = [
  ...words("HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY").flatMap((name) => [name, name.toLowerCase()]),
  ...words("CONFIG DATA STATE CACHE").map((kind) => `XDG_${kind}_HOME`),
  ...words("CODEX_HOME NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR"),
];

const OPENAI = words("OPENAI_API_KEY OPENAI_BASE_URL");
const ANTHROPIC = words("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL");
const GOOGLE_KEYS = words("GEMINI_API_KEY GOOGLE_API_KEY");
const GOOGLE_GATEWAYS = words("GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL");
const GOOGLE_CLOUD = [
  ...prefixed("GOOGLE_CLOUD_", "PROJECT PROJECT_ID LOCATION QUOTA_PROJECT UNIVERSE_DOMAIN"),
  ...words("GOOGLE_APPLICATION_CREDENTIALS GCLOUD_PROJECT CLOUDSDK_CONFIG"),
];
const AWS = prefixed(
  "AWS_",
  `REGION DEFAULT_REGION PROFILE CONFIG_FILE SHARED_CREDENTIALS_FILE CA_BUNDLE ACCESS_KEY_ID SECRET_ACCESS_KEY
  SESSION_TOKEN BEARER_TOKEN_BEDROCK ROLE_ARN ROLE_SESSION_NAME WEB_IDENTITY_TOKEN_FILE ENDPOINT_URL ENDPOINT_URL_STS
  ENDPOINT_URL_BEDROCK ENDPOINT_URL_BEDROCK_RUNTIME USE_FIPS_ENDPOINT`,
);

export const CLAUDE_VARS = [
  ...ANTHROPIC,
  ...prefixed(
    "ANTHROPIC_",
    `CUSTOM_HEADERS UNIX_SOCKET BETAS MODEL SMALL_FAST_MODEL CUSTOM_MODEL_OPTION DEFAULT_OPUS_MODEL DEFAULT_SONNET_MODEL
    DEFAULT_HAIKU_MODEL DEFAULT_FABLE_MODEL BEDROCK_BASE_URL BEDROCK_MANTLE_BASE_URL BEDROCK_REGION_PREFIX
    VERTEX_BASE_URL VERTEX_PROJECT_ID FOUNDRY_BASE_URL FOUNDRY_RESOURCE FOUNDRY_API_KEY FOUNDRY_AUTH_TOKEN
    AWS_BASE_URL AWS_WORKSPACE_ID AWS_API_KEY GOOGLE_CLOUD_BASE_URL GOOGLE_CLOUD_LOCATION GOOGLE_CLOUD_PROJECT
    GOOGLE_CLOUD_WORKSPACE_ID DEFAULT_MODEL BEDROCK_SERVICE_TIER SMALL_FAST_MODEL_AWS_REGION`,
  ),
  ...words("BEDROCK MANTLE VERTEX FOUNDRY ANTHROPIC_AWS ANTHROPIC_GOOGLE_CLOUD").flatMap((cloud) => [
    `CLAUDE_CODE_USE_${cloud}`,
    `CLAUDE_CODE_SKIP_${cloud}_AUTH`,
  ]),
  ...prefixed(
    "CLAUDE_CODE_",
    "USE_GATEWAY OAUTH_TOKEN CLIENT_CERT CLIENT_KEY CLIENT_KEY_PASSPHRASE DISABLE_NONESSENTIAL_TRAFFIC",
  ),
  ...words("CLAUDE_CONFIG_DIR CLAUDE_MODEL_CONFIG CLOUD_ML_REGION DISABLE_TELEMETRY DISABLE_ERROR_REPORTING"),
  ...GOOGLE_CLOUD,
];

/** AWS credentials open far more than a model, so Claude gets them only where it is told to use AWS. */
export const CLAUDE_ON_AWS = {
  credentials: AWS,
  switches: prefixed("CLAUDE_CODE_USE_", "BEDROCK MANTLE ANTHROPIC_AWS"),
};

export const GEMINI_VARS = [
  ...GOOGLE_KEYS,
  ...GOOGLE_GATEWAYS,
  ...GOOGLE_CLOUD,
  ...prefixed("GOOGLE_GENAI_", "USE_VERTEXAI USE_GCA API_VERSION"),
  ...prefixed("GEMINI_", "MODEL API_KEY_AUTH_MECHANISM CLI_CUSTOM_HEADERS CLI_HOME CLI_USE_COMPUTE_ADC"),
  ...prefixed("GEMINI_CLI_SYSTEM_", "SETTINGS_PATH DEFAULTS_PATH"),
  ...words("GOOGLE_CLOUD_ACCESS_TOKEN CODE_ASSIST_ENDPOINT CODE_ASSIST_API_VERSION"),
];

export const OPENCODE_VARS = [
  ...OPENAI,
  ...ANTHROPIC,
  ...GOOGLE_KEYS,
  ...GOOGLE_CLOUD,
  ...words("GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_API_KEY"),
  ...prefixed("OPENCODE_", "API_KEY CONFIG CONFIG_DIR CONFIG_CONTENT"),
];

export const ZCODE_VARS = prefixed("ZCODE_", "PATH BUILTIN_PROVIDER_CONFIG_FILE PERSONAL_PROVIDER_CONFIG_FILE");

export const CODEX_VARS = [...OPENAI, ...words("CODEX_API_KEY CODEX_ACP_CACHE_DIR")];

/** The variables of a preset that it must not get, given the others. */
export function withheldFrom(agent: string, env: NodeJS.ProcessEnv): string[] {
  if (agent === "claude" && !CLAUDE_ON_AWS.switches.some((name) => env[name])) return CLAUDE_ON_AWS.credentials;
  // OpenCode reads Google's keys, and neither of its gateway variables.
  if (agent === "opencode" && GOOGLE_GATEWAYS.some((name) => env[name])) return GOOGLE_KEYS;
  // Over ACP, Gemini ignores GOOGLE_GENAI_USE_VERTEXAI, and would take this key to Google instead of the gateway.
  if (agent === "gemini" && env.GOOGLE_VERTEX_BASE_URL && !env.GOOGLE_GEMINI_BASE_URL) return ["GEMINI_API_KEY"];
  return [];
}
