// A form with data-api sends its fields to the API as JSON. One with data-ask shows an answer as its fields change.
(() => {
  function tell(form, words, isProblem) {
    const line = form.querySelector("[role=status]") ?? form.appendChild(document.createElement("p"));
    Object.assign(line, { role: "status", className: isProblem ? "problem" : "soft", textContent: words });
  }

  function fieldsOf(form) {
    const offset = form.querySelector("option:checked[data-offset]")?.dataset.offset;
    const filled = [...new FormData(form)].filter(([, value]) => value !== "");
    return Object.fromEntries(filled.map(([name, value]) => [name, form.elements[name].type === "datetime-local" ? value + offset : value]));
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.dataset.api) return;
    event.preventDefault();
    try {
      const request = { method: form.dataset.method ?? "POST", headers: { "Content-Type": "application/json" } };
      const reply = await fetch(form.dataset.api, { ...request, body: JSON.stringify(fieldsOf(form)) });
      if (!reply.ok) throw new Error((await reply.json()).detail);
      if (form.dataset.done) tell(form, form.dataset.done);
      form.reset();
      document.dispatchEvent(new Event("acted"));
    } catch (error) {
      tell(form, `Not done: ${error.message}`, true);
    }
  });

  let asking = Promise.resolve();
  let latestQuestion;
  document.addEventListener("input", ({ target }) => {
    const form = target.form;
    if (!form?.dataset.ask) return;
    form.querySelector(`[data-shows="${target.name}"]`).textContent = target.value;
    const question = (latestQuestion = `${form.dataset.ask}?${new URLSearchParams(new FormData(form))}`);
    const output = form.querySelector("output");
    asking = asking.then(async () => {
      if (question !== latestQuestion) return;
      const reply = await fetch(question);
      const answer = new DOMParser().parseFromString(await reply.text(), "text/html");
      output.replaceChildren(...(reply.ok ? answer.body.childNodes : [answer.getElementById("problem") ?? "No answer."]));
    }).catch(() => output.replaceChildren("No answer: the service cannot be reached."));
  });

  document.querySelector("[data-print]")?.addEventListener("click", () => print());
})();
