// The part of Gemini CLI's own code that Muster uses. None of it is a published interface.

type Part = { text?: string };
export type Request = string | (string | Part)[];
export type StreamEvent = { type: string; value?: unknown };

type Client = {
  sendMessageStream(
    request: Request,
    signal: AbortSignal,
    promptId: string,
    turns?: number,
    /** The prompt as it was submitted, before commands and `@` paths were expanded. */
    submitted?: unknown,
    ...rest: unknown[]
  ): AsyncGenerator<StreamEvent, unknown>;
  isInitialized(): boolean;
  getChatRecordingService(): Recording | undefined;
};

type Recording = {
  sessionId: string;
  getConversationFilePath(): string | null;
  getIsResumedSession(): boolean;
};

export type Config = {
  initialize(): Promise<void>;
  getGeminiClient(): Client;
  getSystemInstructionMemory(): string | { global?: string } | undefined;
  getMcpEnabled(): boolean;
  getMcpServers(): Record<string, object> | undefined;
  setMcpServers(servers: Record<string, object>): void;
  getMcpClientManager(): { getDiscoveryState(): string; getMcpServerCount(): number } | undefined;
  setRemoteAdminSettings(settings?: { mcpSetting?: { mcpConfig?: { mcpServers?: object } } }): void;
  getPolicyEngine(): { addRule(rule: object): void };
};

type Usage = Partial<Record<'input_token_count' | 'output_token_count' | 'thoughts_token_count', number>>;

/** What the chunks of the CLI's bundle export. */
export type Gemini = {
  Config: { prototype: Config };
  GeminiClient: { prototype: Client };
  TRUSTED_MCP_SERVER_PRIORITY: number;
  uiTelemetryService: { addEvent(event: { usage?: Usage }): void };
  parseAndFormatApiError(error: unknown): string;
  registerCleanup(cleanup: () => Promise<unknown>): void;
  require_jsx_runtime(): { jsx(type: unknown, props: Record<string, unknown>, key?: unknown): unknown };
};

export type ToolCall = {
  callId: string;
  correlationId?: string;
  name: string;
  status: string;
  args?: Record<string, unknown>;
  confirmationDetails?: { type: string; command?: string; filePath?: string; fileDiff?: string };
};

export type UiState = {
  streamingState: string;
  dialogsVisible: boolean;
  isConfigInitialized: boolean;
  isInputActive: boolean;
  isAuthDialogOpen?: boolean;
  isAwaitingApiKeyInput?: boolean;
  isAuthenticating?: boolean;
  authConsentRequest?: unknown;
  quittingMessages?: unknown;
  messageQueue: string[];
  activeHooks?: unknown[];
  pendingHistoryItems?: { type: string }[];
};

/** What the CLI's React tree was last given. */
export type Ui = {
  config: Config;
  resumes: boolean;
  state: UiState;
  shellMode: boolean;
  toolCalls: ToolCall[];
  submit(text: string): Promise<void>;
  confirm(callId: string, outcome: 'proceed_once' | 'cancel'): Promise<void>;
};
