export class ValidationError extends Error {}
export class NotFoundError extends Error {}
export class PaymentError extends Error {}
