"use strict";
const main = document.querySelector("main");

// The reader's order for each table, by the table's key.
const orders = new Map();

function sort(table) {
	const order = orders.get(table.dataset.key);
	const headings = [...table.tHead.rows[0].cells];
	const heading = headings.find(cell => cell.textContent === order?.column);
	if (!heading) return;
	for (const other of headings) other.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", order.descending ? "descending" : "ascending");
	const cell = body => body.rows[0].cells[heading.cellIndex];
	const compare = heading.classList.contains("number")
		? (a, b) => cell(a).dataset.value - cell(b).dataset.value
		: (a, b) => cell(a).textContent.localeCompare(cell(b).textContent);
	table.append(...[...table.tBodies].sort((a, b) => order.descending ? compare(b, a) : compare(a, b)));
}

function sortBy(heading) {
	const table = heading.closest("table");
	const present = heading.getAttribute("aria-sort");
	const descending = present ? present === "ascending" : heading.classList.contains("number");
	orders.set(table.dataset.key, {column: heading.textContent, descending});
	sort(table);
}

// Browsers offer the clipboard only over https. Elsewhere the lines are selected for the reader to copy.
async function copy(button) {
	const lines = button.previousElementSibling;
	try {
		await navigator.clipboard.writeText(lines.textContent);
		button.textContent = "Copied";
	} catch {
		getSelection().selectAllChildren(lines);
		button.textContent = "Selected";
	}
}

main.addEventListener("click", ({target}) => {
	if (target.closest("th")) sortBy(target.closest("th"));
	if (target.matches(".copy")) copy(target);
});

// update makes a node like a fresh one. It keeps the nodes that both have, so what the reader did to them lasts.
function update(node, fresh) {
	if (node.isEqualNode(fresh)) return;
	if (node.nodeType !== Node.ELEMENT_NODE) return void (node.data = fresh.data);
	for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name) && name !== "open") node.removeAttribute(name);
	for (const {name, value} of fresh.attributes) node.setAttribute(name, value);

	const keyOf = child => child.nodeName + " " + child.dataset?.key;
	const unused = new Map([...node.childNodes].map(child => [keyOf(child), []]));
	for (const child of node.childNodes) unused.get(keyOf(child)).push(child);
	const children = [...fresh.childNodes].map(child => {
		const kept = unused.get(keyOf(child))?.shift();
		if (kept) update(kept, child);
		return kept ?? child;
	});
	for (const child of [...unused.values()].flat()) child.remove();
	let next = node.firstChild;
	for (const child of children) {
		if (child === next) next = next.nextSibling;
		else node.insertBefore(child, next);
	}
}

// placesBeingRead returns the rows under the pointer, with the focus and on the screen, the likeliest first.
function placesBeingRead() {
	const rows = [...main.querySelectorAll("article, tbody, .figures, .chart, .sources")].filter(row => {
		const {top, bottom} = row.getBoundingClientRect();
		return bottom > top && bottom > 0 && top < innerHeight;
	});
	return [...rows.filter(row => row.matches(":hover")), ...rows.filter(row => row.matches(":focus-within")), ...(scrollY > 0 ? rows : [])];
}

function show(fresh) {
	const focused = document.activeElement;
	const places = placesBeingRead().map(row => ({row, top: row.getBoundingClientRect().top}));
	fresh.querySelectorAll("table").forEach(sort);
	update(main, fresh);
	focused?.focus({preventScroll: true}); // An element that moves loses it.
	const place = places.find(({row}) => row.getClientRects().length > 0);
	if (place) scrollBy(0, place.row.getBoundingClientRect().top - place.top);
}

// A state other than "live" stays on the screen wherever the reader has scrolled to.
function tell(state, text) {
	const notice = document.getElementById("state");
	if (notice.textContent !== text) notice.textContent = text;
	document.body.dataset.live = state;
}

let isPressed = false;
addEventListener("pointerdown", () => isPressed = true);
for (const event of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(event, () => isPressed = false);

async function fetchMain() {
	// The address is built anew because fetch refuses one that has a password in it.
	const address = location.origin + location.pathname + location.search;
	const response = await fetch(address, {headers: {Accept: "text/html"}, signal: AbortSignal.timeout(10000)}).catch(() => null);
	if (!response) throw new Error("Caddy does not answer");
	const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("body[data-live] > main");
	if (!fresh) throw new Error(`the answer was ${response.status}`);
	return fresh;
}

async function keepFresh() {
	let shown = new Date();
	const age = () => `These figures are from ${shown.toISOString().slice(11, 19)} UTC.`;
	tell("live", "● Live");
	for (;;) {
		await new Promise(resolve => setTimeout(resolve, 4000));
		if (document.hidden) continue;
		try {
			const fresh = await fetchMain();
			if (!getSelection().isCollapsed) {
				tell("paused", `Paused while text is selected. ${age()}`);
			} else if (!isPressed) {
				show(fresh);
				shown = new Date();
				tell("live", "● Live");
			}
		} catch (error) {
			tell("failed", `Not updating: ${error.message}. ${age()}`);
		}
	}
}

if ("live" in document.body.dataset) keepFresh();
