<template><p>Your order is on its way.</p></template>
