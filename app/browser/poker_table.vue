<template><div class="poker-table"></div></template>
