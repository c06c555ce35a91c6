// Shows one view at a time, named by the address's fragment. A story's text is only ever put in text nodes.

/** @typedef {{action: string, lines: [string, string, string][], changes: [string, string][], fatal: boolean}} Step */
/** @typedef {{name: string, reachable: boolean | null, steps: Step[] | null}} Ending */
/** @typedef {{code: string, severity: string, message: string, help: string | null, file: number, line: number, steps: Step[] | null}} Finding */
/**
 * @type {{verdict: string, endings: Ending[], findings: Finding[], open: string[],
 *   files: {name: string, text: string, dead: number[]}[], drawings: {name: string, labels: string[], svg: string}[]}}
 */
const report = JSON.parse(byId("data").textContent ?? "");
const LINES_ON_A_PAGE = 2000;
let search = "";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties, children = []) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  children.forEach((child) => element.append(child));
  return element;
}

/** Sets what stands between backticks as code. @param {string} text */
function prose(text) {
  return make("p", {}, text.split("`").map((part, at) => (at % 2 ? make("code", {}, [part]) : part)));
}

/** @param {string} label @param {string[]} names @param {number} selected @param {string} view */
function picker(label, names, selected, view) {
  const select = make("select", { ariaLabel: label }, names.map((name, at) => make("option", { selected: at === selected }, [name])));
  select.onchange = () => (location.hash = `${view}/${select.selectedIndex}`);
  return select;
}

/** @param {Finding} finding @param {Node[]} links */
function card(finding, links) {
  const file = report.files[finding.file];
  const place = file.text ? make("a", { href: `#script/${finding.file}/${finding.line}` }, [`${file.name}:${finding.line}`]) : file.name;
  const head = make("div", { className: "bar" }, [make("b", {}, [`${finding.severity}: ${finding.code}`]), place, ...links]);
  return make("div", { className: `card ${finding.severity}` }, [head, prose(finding.message), ...(finding.help ? [prose(finding.help)] : [])]);
}

function findingsView() {
  /** @param {string} href @param {Step[] | null} steps */
  const link = (href, steps) => (steps ? [make("a", { href }, [`step through the playthrough (${steps.length - 1})`])] : []);
  const endings = report.endings.map(({ name, reachable, steps }, at) => {
    const [style, verdict] = reachable ? ["reached", "can be reached"] : reachable === null ? ["warning", "undecided"] : ["error", "cannot be reached"];
    return make("div", { className: `card bar ${style}` }, [make("b", {}, [name]), make("span", {}, [verdict]), ...link(`#ending/${at}`, steps)]);
  });
  const findings = [
    ...report.open.map((text) => make("div", { className: "card warning" }, [prose(text)])),
    ...report.findings.map((finding, at) => card(finding, link(`#finding/${at}`, finding.steps))),
  ];
  /** @param {string} title @param {Node[]} cards */
  const section = (title, cards) => [make("h2", {}, [title]), ...(cards.length ? cards : [prose("None.")])];
  return [...section("Endings", endings), ...section("Findings", findings)];
}

/** @param {Node} head @param {Step[]} steps */
function witnessView(head, steps) {
  const table = make("table", { ariaLabel: "The state after this step" });
  const items = steps.map((step, at) => {
    const lines = step.lines.map(([className, speaker, words]) => make("p", { className }, speaker ? [make("b", {}, [`${speaker}: `]), words] : [words]));
    return make("li", { className: step.fatal ? "fatal" : "", onclick: () => go(at) }, [make("code", {}, [step.action]), ...lines]);
  });
  let current = 0;
  /** @param {number} wanted */
  function go(wanted) {
    current = Math.min(Math.max(wanted, 0), steps.length - 1);
    items.forEach((item, at) => item.classList.toggle("current", at === current));
    items[current].scrollIntoView({ block: "nearest" });
    const changed = new Map(steps[current].changes);
    const state = [...new Map(steps.slice(0, current + 1).flatMap((step) => step.changes))];
    state.sort(([a], [b]) => Number(changed.has(b)) - Number(changed.has(a)));
    table.replaceChildren(...state.map((row) => make("tr", { className: changed.has(row[0]) ? "changed" : "" }, row.map((cell) => make("td", {}, [cell])))));
  }
  onkeydown = (event) => event.key.match(/Arrow(Left|Right)/) && go(current + (event.key === "ArrowLeft" ? -1 : 1));
  queueMicrotask(() => go(steps.findIndex((step) => step.fatal)));
  /** @type {[string, number][]} */
  const moves = [["⇤ Start", -Infinity], ["← Back", -1], ["Next →", 1]];
  const buttons = moves.map(([label, by]) => make("button", { onclick: () => go(current + by) }, [label]));
  return [head, make("div", { className: "bar" }, buttons), make("div", { className: "witness" }, [make("ol", { className: "steps" }, items), table])];
}

/** @param {number} number */
function graphView(number) {
  if (!report.drawings[number]) return [prose("There is nothing to draw.")];
  // The drawing's text was escaped when the page was written.
  const frame = make("div", { className: "drawing", innerHTML: report.drawings[number].svg });
  const svg = /** @type {SVGSVGElement} */ (frame.firstElementChild);
  const nodes = /** @type {SVGElement[]} */ ([...svg.querySelectorAll(".node")]);
  nodes.forEach((node) => (node.onclick = () => (location.hash = `script/${node.dataset.file}/${node.dataset.line}`)));
  let scale = 1;
  /** @param {number} factor */
  function zoom(factor) {
    scale = Math.min(Math.max(scale * factor, 0.05), 4);
    Object.assign(svg.style, { width: `${svg.viewBox.baseVal.width * scale}px`, height: "auto" });
  }
  frame.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 1.1 : 1 / 1.1);
  };
  /** @param {string} label */
  const matches = (label) => search !== "" && label.toLowerCase().includes(search.toLowerCase());
  const hits = make("span", { className: "bar" });
  function find() {
    nodes.forEach((node, at) => node.classList.toggle("found", matches(report.drawings[number].labels[at])));
    svg.querySelector(".found")?.scrollIntoView({ block: "nearest", inline: "center" });
    const others = report.drawings.flatMap(({ name, labels }, at) => (at !== number && labels.some(matches) ? [make("a", { href: `#graph/${at}` }, [name])] : []));
    hits.replaceChildren(...(others.length ? [`also in ${others.length}:`] : []), ...others.slice(0, 6));
  }
  const input = make("input", { type: "search", placeholder: "Find a name", ariaLabel: "Find a name", value: search });
  input.oninput = () => {
    search = input.value;
    find();
  };
  queueMicrotask(() => {
    zoom(Math.min(1.2, Math.max(0.7, (frame.clientWidth - 20) / svg.viewBox.baseVal.width)));
    // Columns are centred, so the middle is where a tall graph begins.
    frame.scrollTop = (frame.scrollHeight - frame.clientHeight) / 2;
    find();
  });
  const names = report.drawings.map(({ name }, at) => (at ? `Quest: ${name}` : name));
  const buttons = [make("button", { onclick: () => zoom(0.8) }, ["Zoom out"]), make("button", { onclick: () => zoom(1.25) }, ["Zoom in"])];
  return [make("div", { className: "bar" }, [picker("Graph", names, number, "graph"), ...buttons, input, hits]), frame];
}

/** @param {number} number @param {number} line */
function scriptView(number, line) {
  const { text, dead } = report.files[number];
  const [lines, isDead] = [text.split(/\r\n?|\n/), new Set(dead)];
  const first = Math.floor(Math.max(line - 1, 0) / LINES_ON_A_PAGE) * LINES_ON_A_PAGE + 1;
  const items = lines.slice(first - 1, first - 1 + LINES_ON_A_PAGE).map((words, at) => {
    const styles = [words.startsWith("#") && "heading", isDead.has(first + at) && "dead", first + at === line && "current"];
    return make("li", { className: styles.filter(Boolean).join(" ") }, [words || " "]);
  });
  queueMicrotask(() => items[line - first]?.scrollIntoView({ block: "center" }));
  const pages = [first - LINES_ON_A_PAGE, first + LINES_ON_A_PAGE].filter((start) => start > 0 && start <= lines.length);
  const links = pages.map((start) => make("a", { href: `#script/${number}/${start}` }, [`from line ${start}`]));
  const names = report.files.map((file) => file.name + (file.dead.length ? ` (${file.dead.length} dead lines)` : ""));
  const legend = make("span", { className: "aside" }, ["No play comes to a shaded line."]);
  return [make("div", { className: "bar" }, [picker("File", names, number, "script"), ...links, legend]), make("ol", { className: "source", start: first }, items)];
}

function show() {
  const [view, ...rest] = location.hash.slice(1).split("/");
  const [number = 0, line = 0] = rest.map(Number);
  const [ending, finding] = [report.endings[number], report.findings[number]];
  onkeydown = null;
  scrollTo(0, 0);
  byId("view").replaceChildren(
    ...(view === "ending" && ending?.steps ? witnessView(make("h2", {}, [`The way to “${ending.name}”`]), ending.steps)
    : view === "finding" && finding?.steps ? witnessView(card(finding, []), finding.steps)
    : view === "graph" ? graphView(number)
    : view === "script" && report.files[number] ? scriptView(number, line)
    : findingsView()),
  );
}

Object.assign(byId("verdict"), { textContent: report.verdict, className: report.verdict });
onhashchange = show;
show();
