import { EventEmitter } from 'node:events';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { NotFoundError } from '../src/errors.js';
import { deliveryDays, OrderService } from '../src/order-service.js';
import type { Customer, Order } from '../src/types.js';

const customer: Customer = {
  id: 'c1',
  email: 'ada@example.com',
  tier: 'standard',
  blocked: false,
  points: 40,
};

const makeOrder = (overrides: Partial<Order> = {}): Order => ({
  id: 'o1',
  customerId: 'c1',
  status: 'paid',
  subtotal: 20,
  discount: 0,
  shipping: 5,
  total: 25,
  placedAt: new Date('2024-03-01T11:50:00Z'),
  ...overrides,
});

const makeRepository = () => ({
  findCustomer: vi.fn().mockResolvedValue(customer),
  findProduct: vi.fn().mockResolvedValue({ sku: 'mug', price: 10, stock: 30 }),
  findCoupon: vi.fn(),
  findOrder: vi.fn().mockResolvedValue(makeOrder()),
  saveOrder: vi.fn(),
  addPoints: vi.fn(),
});

describe('OrderService', () => {
  const request = { customerId: 'c1', items: [{ sku: 'mug', quantity: 2 }] };
  const payments = { charge: vi.fn(), refund: vi.fn() };
  const mailer = { send: vi.fn() };
  let repository: ReturnType<typeof makeRepository>;
  let events: EventEmitter;
  let service: OrderService;

  beforeEach(() => {
    vi.resetAllMocks();
    vi.useFakeTimers({ now: new Date('2024-03-01T12:00:00Z') });
    payments.charge.mockResolvedValue({ id: 'p1' });
    repository = makeRepository();
    events = new EventEmitter();
    service = new OrderService(repository, payments, mailer, events);
  });

  afterEach(() => {
    vi.useRealTimers();
  });

  describe('place', () => {
    it('places an order', async () => {
      const order = await service.place(request);

      expect(order.total).toBe(25);
      expect(repository.saveOrder).toHaveBeenCalled();
    });

    it('ships a large order for free', async () => {
      const order = await service.place({ ...request, items: [{ sku: 'mug', quantity: 8 }] });

      expect(order.shipping).toBe(0);
    });

    it('applies a coupon', async () => {
      repository.findCoupon.mockResolvedValue({
        code: 'SPRING',
        percent: 25,
        expiresAt: new Date('2024-04-01T00:00:00Z'),
      });

      const order = await service.place({ ...request, coupon: 'SPRING' });

      expect(order.discount).toBe(5);
    });

    it('rejects an unknown customer', async () => {
      repository.findCustomer.mockResolvedValue(null);

      await expect(service.place(request)).rejects.toThrow(NotFoundError);
    });

    it('rejects an empty order', async () => {
      await expect(service.place({ ...request, items: [] })).rejects.toThrow();
    });
  });

  describe('cancel', () => {
    it('cancels a paid order', async () => {
      const order = await service.cancel('o1');

      expect(order.status).toBe('cancelled');
    });

    it('refuses a shipped order', async () => {
      repository.findOrder.mockResolvedValue(makeOrder({ status: 'shipped' }));

      await expect(service.cancel('o1')).rejects.toThrow('has been shipped');
    });
  });
});

describe('deliveryDays', () => {
  it.each([
    [20, 1],
    [400, 3],
    [2500, 7],
  ])('delivers over %i km in %i days', (distance, days) => {
    expect(deliveryDays(distance)).toBe(days);
  });
});
