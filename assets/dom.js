// Elements for the components. Text only ever goes in as text nodes.

export function html(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** The one object that `make` gives for this component, which then lasts through reruns. */
export function once(parent, make) {
  return (parent.lasting ??= make());
}
