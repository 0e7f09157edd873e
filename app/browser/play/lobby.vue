<template>
  <div class="lobby" @keydown="typing = true" @pointerdown="typing = false">
    <div class="boxes">
      <label>Game
        <select aria-label="Game" v-model="choice.game" @change="choice.keys = {}; choose($event)">
          <option v-for="game in lobby.games" :key="game" :value="game">{{ game }}</option>
        </select>
      </label>
      <label>against
        <select aria-label="Opponent" v-model="choice.opponent" @change="choose">
          <option v-for="(label, key) in lobby.opponents" :key="key" :value="key">{{ label }}</option>
        </select>
      </label>
      <input v-if="choice.opponent === 'personality'" class="traits" type="text" aria-label="Personality"
             title="Traits, as in confidence=0.2,risk_appetite=0.5,bluff=1/3, or a named player such as caller"
             v-model="choice.traits" @change="choose" @keydown.enter="$event.target.blur()">
      <label class="name">Your name
        <input type="text" aria-label="Your name" maxlength="200" v-model="name" @change="rename(name)"
               @keydown.enter="$event.target.blur()">
      </label>
      <button @click="forget">Start afresh</button>
    </div>
    <p v-if="lobby.returning" class="welcome">
      Welcome back. The hands of {{ lobby.name }} are kept on this computer. If that is not you, start afresh.
    </p>
    <details v-if="lobby.keys.length" class="keys">
      <summary>Change the bets or the deck</summary>
      <div class="boxes">
        <label v-for="[key, label, usual, least, most] in lobby.keys" :key="key">{{ label }}
          <input type="number" :aria-label="label" :value="choice.keys[key] ?? usual" :min="least" :max="most"
                 @input="$set(choice.keys, key, $event.target.value)" @change="choose">
        </label>
      </div>
    </details>
    <p class="rules">{{ lobby.rules[0] }}<br>{{ lobby.rules[1] }}</p>
    <p v-if="lobby.message" class="refusal" role="alert">{{ lobby.message }}</p>
    <p v-if="lobby.notice" class="refusal">{{ lobby.notice }}</p>
    <p v-if="lobby.waiting" class="waiting">
      {{ lobby.solved === null ? "Your opponent is on its way." : `Preparing your opponent, once: ${Math.round(100 * lobby.solved)}%` }}
    </p>
  </div>
</template>

<script>
// What is being typed is held here, so that an answer from Python cannot undo it.
module.exports = {
  data: () => ({ choice: {}, sent: [], name: "", typing: false }),
  watch: {
    // The boxes follow Python after a refusal, or a choice that was not made here.
    lobby: {
      immediate: true,
      handler({ choice, message, waiting }) {
        const told = JSON.stringify(choice), place = this.sent.lastIndexOf(told);
        if (waiting && this.sent.length) return;
        this.sent = place < 0 || message ? [told] : this.sent.slice(place);
        if (place >= 0 && !message) return;
        const { opponent, traits } = this.choice; // A personality stays, to be mended.
        this.choice = { ...JSON.parse(told), ...(message && opponent === "personality" && { opponent, traits }) };
      },
    },
    "lobby.name": {
      immediate: true,
      handler(name) {
        this.name = name;
      },
    },
  },
  methods: {
    choose({ target }) {
      // After a click the keys belong to the table. Someone who uses the arrows is not done yet.
      if (!this.typing && target.tagName === "SELECT") target.blur();
      this.sent.push(JSON.stringify(this.choice));
      this.sit(this.choice);
    },
    forget() {
      if (confirm("Delete your name and all of your hands from this computer?")) this.afresh();
    },
  },
};
</script>
