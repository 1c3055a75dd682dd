export interface Item {
  price: number;
  quantity: number;
}

const FREE_SHIPPING_FROM = 50;
const SHIPPING = 5;

export function subtotal(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

export function total(items: Item[]): number {
  if (items.some((item) => item.quantity < 1)) {
    throw new RangeError('Every quantity must be at least 1');
  }
  const goods = subtotal(items);
  return goods >= FREE_SHIPPING_FROM ? goods : goods + SHIPPING;
}
