<template><span hidden></span></template>

<script>
// The token names this tab's hands on the server, and sessionStorage carries it over a reload.
// A duplicated tab gets a copy of that storage, but not the lock, and so makes a token of its own.
const KEY = "blufflab-visitor";

function claim(token) {
  return new Promise((resolve) => {
    navigator.locks.request(token, { ifAvailable: true }, (lock) => {
      resolve(lock ? token : claim(crypto.randomUUID()));
      return lock && new Promise(() => {}); // held until the page goes
    });
  });
}

module.exports = {
  async mounted() {
    window[KEY] = window[KEY] || claim(sessionStorage.getItem(KEY) || crypto.randomUUID());
    const token = await window[KEY];
    sessionStorage.setItem(KEY, token);
    this.arrive(token);
  },
};
</script>
