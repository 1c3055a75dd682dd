export function shippingCost(weight, orderTotal) {
  if (weight <= 0) throw new RangeError('The weight must be above zero');
  return orderTotal >= 50 ? 0 : 4 + 2 * weight;
}
