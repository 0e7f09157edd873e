<template>
  <div class="lobby">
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
             v-model="choice.traits" @change="choose">
      <label class="name">Your name
        <input type="text" aria-label="Your name" maxlength="200" v-model="name" @change="sign">
      </label>
      <button @click="forget">Start afresh</button>
    </div>
    <details v-if="lobby.keys.length" class="keys">
      <summary>Change the bets or the deck</summary>
      <div class="boxes">
        <label v-for="[key, label, value, least, most] in lobby.keys" :key="choice.game + key + lobby.message">{{ label }}
          <input type="number" :aria-label="label" :value="value" :min="least" :max="most" @change="set(key, $event)">
        </label>
      </div>
    </details>
    <p class="rules">{{ lobby.rules[0] }}<br>{{ lobby.rules[1] }}</p>
    <p v-if="lobby.message" class="refusal" role="alert">{{ lobby.message }}</p>
    <p v-if="lobby.waiting" class="waiting">
      {{ lobby.solved === null ? "Your opponent is on its way." : `Solving this game, once: ${Math.round(100 * lobby.solved)}%` }}
    </p>
  </div>
</template>

<script>
// What is being typed is held here, so that an answer from Python cannot undo it.
module.exports = {
  data: () => ({ choice: {}, name: "" }),
  created() {
    this.choice = { ...this.lobby.choice };
    this.name = this.lobby.name;
  },
  watch: {
    // After a refusal the boxes name whoever is still at the table. A personality stays to be mended.
    lobby(now) {
      if (!now.message) return;
      const mending = this.choice.opponent === "personality";
      this.choice = mending ? { ...now.choice, opponent: "personality", traits: this.choice.traits } : { ...now.choice };
    },
  },
  methods: {
    choose({ target }) {
      target.blur(); // The keys now belong to the table.
      this.sit({ ...this.choice });
    },
    set(key, event) {
      this.choice.keys = { ...this.choice.keys, [key]: event.target.value };
      this.choose(event);
    },
    sign({ target }) {
      target.blur();
      this.rename(this.name);
    },
    forget() {
      if (confirm("Forget your name and all of your hands?")) this.afresh();
    },
  },
};
</script>
