<template>
  <div class="settings">
    <div class="start">
      <div class="control">
        <label for="start">Start from</label>
        <select id="start" :value="start" @change="restart($event.target.value)">
          <option v-for="[name, question] in starts" :key="name" :value="name" :label="name + (question && name !== start ? ': ' + question : '')">{{ name }}</option>
        </select>
      </div>
    </div>
    <component v-for="group in groups" :key="group.name" :is="group.name ? 'details' : 'div'" :ref="group.name">
      <summary v-if="group.name">{{ group.name }}</summary>
      <p v-if="group.hint">{{ group.hint }}</p>
      <div v-for="control in group.controls" :key="control.key">
        <div class="control">
          <label :for="control.key">{{ control.label }}</label>
          <select v-if="control.choices" :id="control.key" :value="shown(control)" v-bind="marks(control)"
                  @change="commit(control, $event.target.value)">
            <option v-for="choice in control.choices" :key="choice" :value="choice">{{ choice }}</option>
          </select>
          <input v-else-if="control.switch" type="checkbox" :id="control.key" :checked="shown(control) === 'True'"
                 v-bind="marks(control)" @change="commit(control, $event.target.checked ? 'True' : 'False')">
          <template v-else>
            <input v-if="control.slider" type="range" :aria-label="control.label + ' slider'"
                   :min="control.slider[0]" :max="control.slider[1]" :step="control.slider[2]" :value="position(control)"
                   @input="type(control, $event.target.value)" @change="commit(control, $event.target.value)">
            <input type="text" :id="control.key" :class="{ wide: !control.slider }" :value="shown(control)"
                   autocomplete="off" v-bind="marks(control)"
                   @input="type(control, $event.target.value)" @change="commit(control, $event.target.value)">
          </template>
        </div>
        <p v-if="control.error" :id="control.key + '.error'" class="wrong" role="alert">{{ control.error }}</p>
      </div>
    </component>
  </div>
</template>

<script>
// What is being typed or dragged is held here, so that a late answer from Python cannot undo it.
module.exports = {
  data: () => ({ typed: {} }),
  watch: {
    groups() {
      for (const { name, controls } of this.groups)
        if (name && controls.some((control) => control.error)) this.$refs[name][0].open = true;
    },
  },
  methods: {
    shown(control) {
      return control.key in this.typed ? this.typed[control.key] : control.value;
    },
    position(control) {
      return /^-?\d*\.?\d+$/.test(this.shown(control)) ? this.shown(control) : control.position;
    },
    marks({ key, error }) {
      return error ? { "aria-invalid": "true", "aria-describedby": key + ".error" } : {};
    },
    type(control, text) {
      this.$set(this.typed, control.key, text);
    },
    commit(control, text) {
      this.type(control, text);
      this.edit([control.key, text]);
    },
    restart(name) {
      this.typed = {};
      this.begin(name);
    },
  },
};
</script>
