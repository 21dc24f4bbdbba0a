<template><p>We save and swap seeds.</p></template>
