-- Uses the server from Neovim, as a designer would. `neovim.rs` runs it, after the manual's set-up.

local function wait_until(what, condition)
  assert(vim.wait(120000, condition, 10), "gave up waiting for " .. what)
end

local function line(number)
  return vim.fn.getline(number)
end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text) > 0, text)
end

-- Each question is answered with its first choice.
vim.ui.select = function(choices, _, choose)
  choose(choices[1], 1)
end

vim.cmd.edit("a.ron")
wait_until("a finding", function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
assert(line(found.lnum + 1):sub(found.col + 1, found.end_col) == "Wiat(1)", vim.inspect(found))

go_to("Wiat")
vim.lsp.buf.code_action({ apply = true })
wait_until("the quick fix", function() return #vim.diagnostic.get(0) == 0 and line(1):find("Wait(1)", 1, true) end)

go_to("burn")
local place = vim.lsp.util.make_position_params(0, "utf-16")
local function ask(method)
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, place, 120000))
  return answer.result
end
assert(ask("hover").contents.value:find("Sets its bearer alight.", 1, true))
assert(ask("completion").items[1].label == "burn")

vim.lsp.buf.definition()
wait_until("the definition", function() return vim.fn.expand("%:t") == "core.ron" end)
assert(vim.fn.expand("<cword>") == "burn")

vim.lsp.buf.rename("blaze")
wait_until("the old name", function() return line("."):find('"blaze": (renamed_from: "burn", ', 1, true) end)
vim.cmd.wall()
vim.cmd.qall()
