import type { EventEmitter } from 'node:events';
import { NotFoundError, PaymentError, ValidationError } from './errors.js';
import type { Customer, Mailer, Order, OrderRequest, Payments, Repository } from './types.js';

const FREE_SHIPPING_FROM = 50;
const MAX_QUANTITY = 20;
const MAX_NOTE_LENGTH = 120;
const CANCEL_WITHIN_MS = 30 * 60 * 1000;

export class OrderService {
  constructor(
    private readonly repository: Repository,
    private readonly payments: Payments,
    private readonly mailer: Mailer,
    private readonly events: EventEmitter,
  ) {}

  async place(request: OrderRequest): Promise<Order> {
    if (request.items.length === 0) throw new ValidationError('An order needs an item');
    if (request.note && request.note.length > MAX_NOTE_LENGTH)
      throw new ValidationError('The note is too long');
    const customer = await this.repository.findCustomer(request.customerId);
    if (!customer) throw new NotFoundError('No such customer');
    if (customer.blocked) throw new ValidationError('The customer is blocked');

    const subtotal = await this.subtotalOf(request);
    const discount = await this.discountOn(subtotal, customer, request.coupon);
    const shipping = subtotal >= FREE_SHIPPING_FROM ? 0 : 5;
    const total = subtotal - discount + shipping;

    let payment;
    try {
      payment = await this.payments.charge(customer.id, total);
    } catch {
      await this.mailer.send(customer.email, 'payment-failed');
      throw new PaymentError('The payment was declined');
    }
    const order: Order = {
      id: payment.id,
      customerId: customer.id,
      status: 'paid',
      subtotal,
      discount,
      shipping,
      total,
      placedAt: new Date(),
    };
    await this.repository.saveOrder(order);
    if (total >= 100) await this.repository.addPoints(customer.id, Math.floor(total / 10));
    await this.mailer.send(customer.email, 'order-confirmed');
    this.events.emit('placed', order.id);
    return order;
  }

  async cancel(orderId: string): Promise<Order> {
    const order = await this.orderWith(orderId);
    if (order.status === 'cancelled') return order;
    if (order.status === 'shipped') throw new ValidationError('The order has been shipped');
    const isLate = Date.now() - order.placedAt.getTime() > CANCEL_WITHIN_MS;
    await this.payments.refund(order.id, isLate ? order.total - order.shipping : order.total);
    const cancelled: Order = { ...order, status: 'cancelled' };
    await this.repository.saveOrder(cancelled);
    return cancelled;
  }

  async ship(orderId: string): Promise<void> {
    const order = await this.orderWith(orderId);
    if (order.status !== 'paid') throw new ValidationError('Only a paid order can be shipped');
    await this.repository.saveOrder({ ...order, status: 'shipped' });
  }

  private async orderWith(id: string): Promise<Order> {
    const order = await this.repository.findOrder(id);
    if (!order) throw new NotFoundError('No such order');
    return order;
  }

  private async subtotalOf({ items }: OrderRequest): Promise<number> {
    let subtotal = 0;
    for (const { sku, quantity } of items) {
      if (quantity < 1 || quantity > MAX_QUANTITY)
        throw new ValidationError('The quantity is out of range');
      const product = await this.repository.findProduct(sku);
      if (!product) throw new NotFoundError(`No product ${sku}`);
      if (product.stock < quantity) throw new ValidationError(`${sku} is out of stock`);
      subtotal += product.price * quantity;
    }
    return subtotal;
  }

  private async discountOn(subtotal: number, customer: Customer, code?: string): Promise<number> {
    let percent = customer.tier === 'gold' || customer.points >= 1000 ? 10 : 0;
    if (code) {
      const coupon = await this.repository.findCoupon(code.trim().toUpperCase());
      if (!coupon || coupon.expiresAt < new Date())
        throw new ValidationError('The coupon is not valid');
      percent = Math.max(percent, coupon.percent);
    }
    return Math.round(subtotal * percent) / 100;
  }
}

export function deliveryDays(distance: number): number {
  if (distance <= 100) return 1;
  return distance < 1000 ? 3 : 7;
}
