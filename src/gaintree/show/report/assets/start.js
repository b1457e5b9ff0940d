
const diagram = new Diagram();
byId("zoom-in").addEventListener("click", () => diagram.zoom(1.25));
byId("zoom-out").addEventListener("click", () => diagram.zoom(0.8));
byId("fit").addEventListener("click", () => diagram.fit());
byId("unfold-all").addEventListener("click", () => diagram.unfoldAll());
byId("reset").addEventListener("click", () => diagram.reset());
startForm();
if (byId("segments")) startRules();
addEventListener("popstate", () => followAddress());
// A link to the present address is no step in history.
addEventListener("click", ({ target }) => target.hash === location.hash && addressed() && goToTree());
followAddress();
