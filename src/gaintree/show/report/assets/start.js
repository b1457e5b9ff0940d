
const diagram = new Diagram(showNode);
byId("zoom-in").addEventListener("click", () => diagram.zoom(1.25));
byId("zoom-out").addEventListener("click", () => diagram.zoom(0.8));
byId("fit").addEventListener("click", () => diagram.fit());
byId("unfold-all").addEventListener("click", () => diagram.unfoldAll());
byId("reset").addEventListener("click", () => diagram.reset());
startForm(diagram);
startRules(diagram);
