<template>
  <section class="panel leaderboard">
    <header>
      <h2>Leaderboard</h2>
      <span class="note">Click a row to pick a player</span>
    </header>
    <div class="scroll">
      <table>
        <thead>
          <tr>
            <th v-for="(name, column) in board.headers" :key="column"
                :class="{ numeric: board.numeric[column] }">{{ name }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="(row, place) in board.rows" :key="place" :class="{ picked: row.id === picked }"
              tabindex="0" @click="choose({ picked: row.id })" @keydown.enter="choose({ picked: row.id })">
            <td v-for="(cell, column) in row.cells" :key="column"
                :class="{ numeric: board.numeric[column] }">{{ cell }}</td>
          </tr>
        </tbody>
      </table>
    </div>
    <p class="note">{{ board.note }}</p>
    <p v-if="board.cautions.length" class="note caution">{{ board.cautions.join(" ") }}</p>
    <details v-if="board.notes.length" class="note">
      <summary>How to read these scores</summary>
      {{ board.notes.join(" ") }}
    </details>
  </section>
</template>
