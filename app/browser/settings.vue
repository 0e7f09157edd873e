<template>
  <div class="settings">
    <div v-for="control in controls" :key="control.key" class="control">
      <label :for="control.key">{{ control.label }}</label>
      <select v-if="control.choices" :id="control.key" :value="shown(control)"
              @change="commit(control, $event)">
        <option v-for="choice in control.choices" :key="choice" :value="choice">{{ choice }}</option>
      </select>
      <template v-else>
        <input v-if="control.step" type="range" :aria-label="control.label + ' slider'"
               :min="control.min" :max="control.max" :step="control.step" :value="shown(control)"
               @input="type(control, $event)" @change="commit(control, $event)">
        <input type="text" :id="control.key" :class="{ wide: !control.step }" :value="shown(control)"
               autocomplete="off" @input="type(control, $event)" @change="commit(control, $event)">
      </template>
    </div>
  </div>
</template>

<script>
// What is being typed or dragged is held here, so that a late answer from Python cannot undo it.
module.exports = {
  data: () => ({ typed: {} }),
  methods: {
    shown(control) {
      return control.key in this.typed ? this.typed[control.key] : control.value;
    },
    type(control, event) {
      this.$set(this.typed, control.key, event.target.value);
    },
    commit(control, event) {
      this.type(control, event);
      this.edit([control.key, event.target.value]);
    },
  },
};
</script>
