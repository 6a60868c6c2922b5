// The overview's map. Leaflet renders strings as HTML, so names reach it only as elements.
(() => {
  const MOST_LABELS = 15;
  const element = document.getElementById("map");
  const asText = (words) => Object.assign(document.createElement("span"), { textContent: words });
  const map = L.map(element, { scrollWheelZoom: false, zoomSnap: 0.25, maxZoom: 17 });
  const pins = new Map();
  map.attributionControl.setPrefix(false);
  L.control.scale({ imperial: false }).addTo(map);
  if (element.dataset.tiles) L.tileLayer(element.dataset.tiles, { attribution: asText(element.dataset.attribution).innerHTML }).addTo(map);

  function draw() {
    const { labels, stations } = JSON.parse(document.getElementById("markers").textContent);
    const few = stations.length <= MOST_LABELS;
    if (!pins.size) map.fitBounds(stations.map((station) => station.slice(0, 2)), { padding: [60, 60], maxZoom: 13 });
    for (const [latitude, longitude, rating, name, link] of stations) {
      if (!pins.has(link)) {
        const pin = L.marker([latitude, longitude], { icon: L.divIcon(), keyboard: few }).addTo(map);
        pin.bindTooltip(asText(name), { permanent: few, direction: "bottom", offset: [0, 9] });
        pin.on("click keypress", () => location.assign(link));
        pins.set(link, pin);
      }
      const pin = pins.get(link);
      if (pin.rating === rating) continue;
      pin.rating = rating;
      pin.setIcon(L.divIcon({ className: `pin class-${rating}`, html: `${rating || "?"}`, iconSize: few ? 28 : 20 }));
      pin.setZIndexOffset(1000 * (rating || 3.5));
      pin.getElement().title = `${name}: ${labels[rating]}`;
    }
  }

  draw();
  document.getElementById("legend").addEventListener("replaced", draw);
  fetch("/outlines").then((reply) => reply.json()).then((outlines) => {
    const style = { color: "#6f8f74", weight: 1.5, fillOpacity: 0.15 };
    L.geoJSON(outlines, { style, interactive: false, pointToLayer: (_, place) => L.circleMarker(place, { radius: 3 }) }).addTo(map);
  });
})();
