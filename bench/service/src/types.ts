export interface Customer {
  id: string;
  email: string;
  tier: 'standard' | 'gold';
  blocked: boolean;
  points: number;
}

export interface Product {
  sku: string;
  price: number;
  stock: number;
}

export interface Coupon {
  code: string;
  percent: number;
  expiresAt: Date;
}

export interface OrderRequest {
  customerId: string;
  items: { sku: string; quantity: number }[];
  coupon?: string;
  note?: string;
}

export interface Order {
  id: string;
  customerId: string;
  status: 'paid' | 'shipped' | 'cancelled';
  subtotal: number;
  discount: number;
  shipping: number;
  total: number;
  placedAt: Date;
}

export interface Repository {
  findCustomer(id: string): Promise<Customer | null>;
  findProduct(sku: string): Promise<Product | null>;
  findCoupon(code: string): Promise<Coupon | null>;
  findOrder(id: string): Promise<Order | null>;
  saveOrder(order: Order): Promise<void>;
  addPoints(customerId: string, points: number): Promise<void>;
}

export interface Payments {
  charge(customerId: string, amount: number): Promise<{ id: string }>;
  refund(orderId: string, amount: number): Promise<void>;
}

export interface Mailer {
  send(to: string, template: string): Promise<void>;
}
