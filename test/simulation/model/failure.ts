/** An error that the operator is meant to get. Any other that the model throws is a fault of the model, and ends the run. */
export class Failure extends Error {
  /** `status` is that of an answer from the API server. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}
