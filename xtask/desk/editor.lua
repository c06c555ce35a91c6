-- Uses each feature of the language server, under Chinese text and emoji.

local root = os.getenv("WORLD")

---@param got any
---@param wanted any
local function expect(got, wanted)
  assert(vim.deep_equal(got, wanted), debug.traceback("got " .. vim.inspect(got) .. ", not " .. vim.inspect(wanted)))
end

--- Asks about the place at which `words` begin on a line.
---@param method string
---@param line integer
---@param words string
---@param more table|nil
---@return any
local function ask(method, line, words, more)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(words, 1, true) - 1 })
  local parameters = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, 10000))
  return answer.result or answer.error or answer.err
end

local function test()
  vim.fn.mkdir(root .. "/tests")
  vim.fn.writefile({ 'World(scenes: ["村"], items: {"草药": Item()})' }, root .. "/world.ron")
  vim.fn.writefile({ "# 郎中", "- scene: 村", "## 收药", "- after: 大虎.送药", "- needs: 草药", "好。" }, root .. "/郎 中.md")
  vim.fn.writefile({ "# 大虎", "- scene: 村", "## 送药", "大虎：😀给你`草葯`株。", "【Give】：草药" }, root .. "/大虎.md")
  vim.fn.writefile({ "talk 大虎", "assert 草药 == 1" }, root .. "/tests/a.play")
  vim.o.hidden = true
  vim.cmd("edit " .. root .. "/大虎.md")
  vim.lsp.buf_attach_client(0, vim.lsp.start_client({ cmd = { "target/debug/storyproof", "lsp" }, root_dir = root }))

  assert(vim.wait(20000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostic came")
  local found = vim.diagnostic.get(0)[1]
  expect(vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col), "草葯")
  expect(ask("completion", 4, "葯")[2].textEdit.range.start.character, 8)
  expect(ask("completion", 4, "葯")[2].label, "草药")
  vim.fn.setline(4, "大虎：😀给你`草药`株。")
  assert(vim.wait(20000, function() return #vim.diagnostic.get(0) == 0 end), "the diagnostic stayed")

  expect(ask("definition", 4, "草药").range.start, { line = 0, character = 30 })
  expect(#ask("references", 5, "草药", { context = { includeDeclaration = false } }), 3)
  expect(ask("hover", 3, "送药").contents.value, "大虎.送药\nchanges `草药`\nunlocks `郎中.收药`")
  expect(ask("documentSymbol", 1, "#")[1].children[1].name, "送药")
  vim.lsp.util.apply_text_edits(ask("formatting", 1, "#"), vim.api.nvim_get_current_buf(), "utf-16")
  expect(vim.fn.getline(5, "$"), { "[Give]: 草药" })

  expect(ask("rename", 1, "大虎", { newName = "郎中" }).code, -32803)
  vim.lsp.util.apply_workspace_edit(ask("rename", 4, "草药", { newName = "灵芝" }), "utf-16")
  vim.cmd("wall")
  vim.lsp.util.apply_workspace_edit(ask("rename", 1, "大虎", { newName = "二虎" }), "utf-16")
  vim.cmd("wall")
  expect(vim.fn.getline(4), "二虎：😀给你`灵芝`株。")
  expect(vim.fn.readfile(root .. "/郎 中.md")[4], "- after: 二虎.送药")
  expect(vim.fn.system({ "target/debug/storyproof", "test", root }):match("1 passed"), "1 passed")
end

local passed, problem = pcall(test)
io.stderr:write(passed and "the language server works\n" or problem .. "\n")
vim.cmd(passed and "qall!" or "cquit!")
