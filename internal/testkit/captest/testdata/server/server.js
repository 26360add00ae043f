// Serves model.cds on loopback, as V4 at /odata/v4/shop and as V2 at /odata/v2/shop, and prints its address.
// It has no handlers of its own: every answer is SAP's.
const { once } = require('node:events')
const cds = require('@sap/cds')
const express = require('express')
const v2Adapter = require('@cap-js-community/odata-v2-adapter')

async function serve() {
  const model = await cds.load(`${__dirname}/model.cds`)
  cds.model = cds.compile.for.nodejs(model)
  const db = await cds.connect.to('db')
  await cds.deploy(model).to(db)
  const rates = Array.from({ length: 130 }, (_, i) => ({ Number: i + 1, Name: `Rate ${i + 1}`, Rate: `${i + 1}.00125`, Day: '2024-02-29' }))
  await db.insert(rates).into('Shop.Rates')

  const app = express()
  const server = app.listen(0, '127.0.0.1')
  await once(server, 'listening')
  const address = `http://127.0.0.1:${server.address().port}`
  app.use(v2Adapter({ target: address }))
  await cds.serve('all').from(cds.model).in(app)
  // The adapter sets up its routes on this event.
  cds.emit('listening', { server, url: address })
  console.log(`listening on ${address}`)
}

// The input ends when the tests do, even if they crash.
process.stdin.on('end', () => process.exit()).resume()
serve()
