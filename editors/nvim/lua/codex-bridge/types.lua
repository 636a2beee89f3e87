---@meta
--- What the server sends, for the Lua language server. src/editor/api.ts explains each field.

---@class codex.Location
---@field path string
---@field start integer
---@field end? integer

---@class codex.Card: codex.Location
---@field id string
---@field end integer
---@field kind "comment"|"working"|"ready"|"stopped"|"edit"|"draft"
---@field text string
---@field discussion string
---@field turn? string
---@field outdated boolean
---@field group? integer

---@class codex.Section
---@field kind "heading"|"note"|"prose"|"code"|"diff"|"hint"
---@field text string
---@field path? string
---@field link? codex.Location
---@field shift? integer

---@class codex.TurnView
---@field id string
---@field discussion string
---@field state string
---@field prompt string
---@field draft string
---@field status string
---@field place string
---@field snippet string
---@field source string
---@field location? codex.Location
---@field target? { path: string, start: integer, end: integer, label: string }
---@field isLatest boolean
---@field hasEdits boolean
---@field actions string[]
---@field sections codex.Section[]

---@class codex.Hunk
---@field id integer
---@field before { start: integer, count: integer }
---@field after { start: integer, count: integer }

---@class codex.ReviewFile
---@field path string
---@field note? string
---@field before string
---@field after string
---@field hunks codex.Hunk[]

---@class codex.Review
---@field id string
---@field kind "waiting"|"proposed"|"applied"
---@field explanation string
---@field files codex.ReviewFile[]

---@class codex.Part
---@field id string
---@field kind "message"|"reasoning"|"plan"|"checklist"|"command"|"notice"
---@field text string
---@field title? string
---@field state? "running"|"completed"|"failed"

---@class codex.Activity
---@field actions integer
---@field issues integer
---@field recent { title: string, detail: string, failed: boolean }[]

---@class codex.Exchange
---@field id string
---@field prompt string
---@field state "queued"|"running"|"completed"|"interrupted"|"failed"
---@field activity codex.Activity
---@field parts? codex.Part[]
---@field changes? { turn: string, files: integer, undone: boolean }
---@field error? string
---@field durationMs? number
---@field archived? boolean

---@class codex.Field
---@field name string
---@field title string
---@field choices { value: string, label: string, description?: string }[]
---@field takesText boolean
---@field isOptional boolean

---@class codex.Question
---@field id string
---@field title string
---@field detail string
---@field options { id: string, label: string }[]
---@field fields? codex.Field[]

---@class codex.ModelChoice
---@field model string
---@field effort? string

---@class codex.Status
---@field phase "idle"|"restoring"|"running"
---@field operation? string
---@field startedAt? number
---@field current? codex.ModelChoice
---@field next? codex.ModelChoice
---@field error? string
---@field shell? boolean
---@field planning? boolean
---@field contextPercent? integer
---@field limits? { name: string, percent: integer }[]
---@field questions? codex.Question[]
---@field lacks? string

--- Its other fields depend on its type.
---@alias codex.Event { type: string, [string]: any }

--- What Neovim gives a user command.
---@class codex.Invocation
---@field args? string
---@field range integer
---@field line1? integer
---@field line2? integer
