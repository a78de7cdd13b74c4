// Calls to the service. The key is kept for this tab only, and never goes into a URL.

export class KeyNeeded extends Error {}

export const savedKey = () => sessionStorage.getItem("cohits-key");
export const saveKey = (key) => sessionStorage.setItem("cohits-key", key);

export async function get(path, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values ?? []].flat()) query.append(name, value);
  }
  const headers = savedKey() ? { Authorization: `Bearer ${savedKey()}` } : {};
  const response = await fetch(`${path}?${query}`, { headers }).catch(() => {
    throw new Error("The service does not answer.");
  });
  if (response.status === 401) throw new KeyNeeded();
  const body = await response.json().catch(() => ({ detail: `The service answered ${response.status}.` }));
  if (!response.ok) throw new Error(body.detail);
  return body;
}
