// Every component begins with this. Streamlit calls what a component returns when the component
// leaves the page, but also when newer data overtook that call, as it does in a slow browser.
const onLeaving = (parentElement, cleanUp) => () => parentElement.isConnected || cleanUp();
