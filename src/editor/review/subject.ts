import type { Review } from "../api.js";
import type { FileReview } from "./file-review.js";

/** Something under review, and what decisions about it lead to. */
export interface Subject extends Omit<Review, "files"> {
  files: FileReview[];
  /** Called after each decision about a file. `earlier` is the file's `text` before it. */
  carryOut(file: FileReview, earlier: string): Promise<void>;
}
