// A subgraph in three columns: what was read, the readers who link it to the list, and the list.

const WIDTH = 1000;
const TOP = 28;
const ROW = 36;
const X = { read: 310, reader: 495, recommended: 680 };
const TITLE_CELLS = 38;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// A Japanese or Chinese character is as wide as two Latin ones.
function shortened(title) {
  let cells = 0;
  const kept = [...title].filter((character) => (cells += character >= "\u2e80" ? 2 : 1) <= TITLE_CELLS);
  return kept.join("") + (cells > TITLE_CELLS ? "…" : "");
}

function column(nodes, role, height) {
  return nodes.map((node, at) => ({ ...node, role, x: X[role], y: TOP + ((at + 0.5) * height) / nodes.length }));
}

function dot(node, links) {
  const title = node.role === "reader" ? `${node.id} shares ${node.shared} of the history` : node.title || node.id;
  const group = shape("g", { class: node.role, transform: `translate(${node.x} ${node.y})` });
  group.append(shape("title", {}, title), shape("circle", { r: node.role === "reader" ? 5 : 8 }));
  if (node.role === "read") group.append(shape("text", { x: -16, "text-anchor": "end" }, shortened(title)));
  if (node.role === "recommended") group.append(shape("text", { x: 16 }, shortened(`${node.rank}. ${title}`)));

  // Pointing at a node lights the paths through it.
  const own = links.filter(({ from, to }) => from === node || to === node);
  const readers = own.map(({ from }) => from).filter(({ role }) => role === "reader");
  const lit = links.filter((link) => own.includes(link) || readers.includes(link.from));
  group.onmouseenter = () => lit.forEach(({ line }) => line.classList.add("lit"));
  group.onmouseleave = () => lit.forEach(({ line }) => line.classList.remove("lit"));
  return group;
}

function link(from, to, kind) {
  const middle = (from.x + to.x) / 2;
  const d = `M${from.x} ${from.y} C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
  return { from, to, line: shape("path", { class: kind, d }) };
}

export function draw(subgraph, items) {
  const [read, listed] = ["read", "recommended"].map((role) => subgraph.articles.filter((one) => one.role === role));
  const height = ROW * Math.max(read.length, listed.length, 5);
  const articles = [...column(read, "read", height), ...column(listed, "recommended", height)];
  const readers = column(subgraph.readers, "reader", height);
  const byId = new Map(articles.map((one) => [one.id, one]));

  const links = readers.flatMap((reader) => reader.articles.map((id) => link(reader, byId.get(id), byId.get(id).role)));
  for (const item of items) {
    for (const reason of item.reasons.filter(({ kind }) => kind === "terms")) {
      const [from, to] = [byId.get(reason.article_id), byId.get(item.article_id)];
      if (from && to) links.push(link(from, to, "terms"));
    }
  }

  const headings = Object.entries({ read: "Read", reader: "Other readers", recommended: "Recommended" });
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${TOP + height}`, role: "img", "aria-label": "The subgraph behind the list" },
    ...headings.map(([role, text]) => shape("text", { class: "heading", x: X[role], y: 10 }, text)),
    shape("text", { class: "legend", y: TOP + height - 8 }, "A dashed line joins articles that share terms."),
    ...links.map(({ line }) => line),
    ...[...articles, ...readers].map((node) => dot(node, links)),
  );
}
